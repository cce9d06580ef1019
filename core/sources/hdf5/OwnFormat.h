#pragma once

#include "core/data/Monitor.h"
#include "core/io/hdf5/Hdf5Types.h"

#include <algorithm>
#include <cmath>
#include <span>

// Whole arrays of our own files, written and read from first value to last. Everything here throws
// Failure or Cancelled.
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
    void writeChunks();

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

} // namespace lloydscope::hdf5
