#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Annotation.h"
#include "core/matrix/SourceInfo.h"
#include "core/sources/hdf5/Objects.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

// What our own files, runs and exports, are made of. Arrays are written and read from first value
// to last. Everything here throws Failure or Cancelled.
namespace lloydscope::hdf5 {

/// For messages: `path` from the root, where it starts at `location`.
std::string wholePath(hid_t location, const std::string& path);

/// Creates a group that carries no time stamps.
Handle createGroup(hid_t file, const std::string& path);

/// Writes a dataset piece by piece. A small one lies in its header and a large one is shuffled and
/// deflated on all cores, so either way a checksum covers it.
class ArrayWriter {
public:
    /// The most bytes that a writer holds back, beyond one row.
    static constexpr std::size_t batchBytes = 8 << 20;

    /// With H5S_UNLIMITED rows the dataset grows until finish().
    ArrayWriter(hid_t file, const std::string& path, hid_t type, const std::vector<hsize_t>& extent,
                const Monitor& monitor);

    /// Values of the writer's type. The dataset is complete once the last has been appended.
    template <typename Values>
    void append(const Values& values) {
        appendBytes(std::as_bytes(std::span(values)));
    }
    void finish();

private:
    void appendBytes(std::span<const std::byte> bytes);
    /// Whole chunks, unless they are the last.
    void write(std::span<const std::byte> bytes);

    const Monitor& m_monitor;
    hid_t m_type;
    Handle m_dataset;
    std::vector<hsize_t> m_extent;
    std::size_t m_bytesToCome;
    std::size_t m_chunkBytes = 0; ///< 0 for a small dataset.
    hsize_t m_chunkRows = 0;
    hsize_t m_nextRow = 0;
    std::vector<std::byte> m_pending;
};

/// A vector or, with `columns`, a matrix.
template <typename T>
void writeArray(hid_t file, const std::string& path, const std::vector<T>& values,
                const Monitor& monitor, hsize_t columns = 0) {
    const auto extent = columns > 0 ? std::vector<hsize_t>{values.size() / columns, columns}
                                    : std::vector<hsize_t>{values.size()};
    ArrayWriter(file, path, nativeType<T>(), extent, monitor).append(values);
}

/// Whether NaN and Inf are values or damage.
enum class Gaps { Refused, Allowed };

/// Reads a vector or a matrix piece by piece.
class ArrayReader {
public:
    static constexpr std::int64_t anyLength = -1;

    /// Requires `rows` rows and, unless `columns` is 0, a matrix with that many columns.
    ArrayReader(hid_t file, const std::string& path, std::int64_t rows, hsize_t columns,
                const Monitor& monitor);

    std::int64_t rowsLeft() const { return std::int64_t(m_extent[0] - m_nextRow); }

    template <typename T>
    std::vector<T> next(std::int64_t rows, Gaps gaps = Gaps::Refused) {
        const std::size_t count = admit(rows, nativeType<T>());
        std::vector<T> values;
        values.reserve(count);
        while (values.size() < count) {
            const std::size_t done = values.size();
            values.resize(std::min(count, done + m_blockValues));
            const std::span block = std::span(values).subspan(done);
            read(block.size(), nativeType<T>(), block.data());
            if constexpr (std::is_floating_point_v<T>) {
                if (gaps == Gaps::Refused &&
                    !std::ranges::all_of(block, [](T value) { return std::isfinite(value); }))
                    throw Failure(m_path + " holds NaN or Inf");
            }
        }
        return values;
    }

private:
    /// The number of values in these rows, if they exist, suit the type and fit in memory.
    std::size_t admit(std::int64_t rows, hid_t type) const;
    void read(std::size_t count, hid_t type, void* values);

    const Monitor& m_monitor;
    std::string m_path;
    Handle m_dataset;
    std::vector<hsize_t> m_extent;
    hsize_t m_width;
    std::size_t m_blockValues;
    hsize_t m_nextRow = 0;
};

template <typename T>
std::vector<T> readArray(hid_t file, const std::string& path, std::int64_t rows,
                         const Monitor& monitor, hsize_t columns = 0, Gaps gaps = Gaps::Refused) {
    ArrayReader reader(file, path, rows, columns, monitor);
    return reader.next<T>(reader.rowsLeft(), gaps);
}

/// UTF-8 strings of one length, which are compressed and covered by a checksum. Where a few long
/// ones would make that mostly padding, they have their own lengths.
void writeNames(hid_t file, const std::string& path, std::span<const std::string> names,
                const Monitor& monitor);
/// Takes at most `most` names, and requires that the dataset holds text.
std::vector<std::string> readNames(hid_t file, const std::string& path, std::int64_t most,
                                   const Monitor& monitor);

/// One value per row, in its own type. A missing text is empty, and a missing integer the least.
void writeAnnotation(hid_t file, const std::string& path, const Annotation& values,
                     const Monitor& monitor);
/// The most bytes that writeAnnotation adds to a file.
double storedBytes(const Annotation& values);

/// A dataset of UTF-8 strings that have their own lengths, as anndata wants them.
Handle writeVariableTexts(hid_t file, const std::string& path, std::span<const char* const> texts,
                          const Monitor& monitor);

/// A group with the attributes name, unit and length, and the dataset `values`.
void writeAxis(hid_t file, const std::string& path, const Axis& axis, const Monitor& monitor);
Axis readAxis(hid_t file, const std::string& path, const Monitor& monitor);

void writeSubject(hid_t object, Subject subject);
Subject readSubject(hid_t object);

/// The root attribute by which an HDF5 export is known again.
constexpr const char* exportMark = "lloydscope_export";
/// The root attribute "format" of a run file.
constexpr const char* runFileMark = "lloydscope-run";

/// The name of the export format that wrote a file; empty for any other file.
std::string exportKind(hid_t root);
void markAsExport(hid_t root, const std::string& kind);
bool isRunFile(hid_t root);

/// The path of each link, and "PATH@NAME" for each attribute. Links to other files are not
/// followed.
std::set<std::string> partsOfFile(hid_t file);

} // namespace lloydscope::hdf5
