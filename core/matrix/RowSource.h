#pragma once

#include "core/base/Memory.h"
#include "core/matrix/Annotation.h"
#include "core/matrix/Matrix.h"
#include "core/matrix/SourceInfo.h"

#include <algorithm>
#include <functional>
#include <memory>

namespace lloydscope {

class Accelerator;
class HeldRows;

/// Rows without their zeros. A row's columns ascend, each at most once; a stored value may be 0.
struct SparseRows {
    std::vector<std::int64_t> offsets; ///< From 0, one per row and one more.
    Buffer<std::int32_t> columns;
    Buffer<double> values;
};

/// Gives the values of `count` rows from `first` on.
using AnnotationReader = std::function<Annotation(std::int64_t first, std::int64_t count)>;

/// A table of numbers that is read by row range, from one thread at a time. A missing value reads
/// as NaN. Reading throws Error, naming the file, the dataset and the cause.
class RowSource {
public:
    virtual ~RowSource() = default;

    const SourceInfo& info() const { return m_info; }

    /// Whether the stored type always converts to float32 without loss.
    virtual bool isExactInFloat() const = 0;

    /// A narrow type that holds each of its finite values, if it is stored as one; else Float32.
    virtual ElementType narrowType() const { return ElementType::Float32; }
    /// Reads are cheapest when they start and end at multiples of this many rows.
    virtual std::int64_t blockRows() const { return 1; }

    /// Fills `values` with `count` x columns numbers, row by row.
    virtual void read(std::int64_t first, std::int64_t count, double* values) = 0;
    virtual void read(std::int64_t first, std::int64_t count, float* values) = 0;

    /// How many values a sparse source stores; none for a dense one.
    virtual std::optional<std::int64_t> storedValues() const { return std::nullopt; }
    /// Replaces `rows`. Any source can, but only a sparse one gains by it.
    virtual void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows);

    /// One column. A table or an array of int64 gives the stored type, so that an ID keeps its
    /// digits.
    virtual Annotation readColumn(int column, std::int64_t first, std::int64_t count);
    /// One of info().annotations.
    Annotation readAnnotation(int annotation, std::int64_t first, std::int64_t count);

    /// From now on, what was never written and a dataset's own fill value read as they are stored.
    virtual void keepFill() {}

    // For whoever opens a source.

    SourceInfo& describe() { return m_info; }
    /// Opens another dataset of the same files. Empty where the rows come from no HDF5 file.
    std::function<std::unique_ptr<RowSource>(const std::string& dataset)> openBeside;
    /// The most that a pass over the source may buffer, if that is less than memory allows.
    double bufferBytes = std::numeric_limits<double>::infinity();
    /// Optional: these very rows in memory, which readBatches() then takes.
    std::shared_ptr<const HeldRows> held;
    /// Optional: the GPU that may help to prepare these rows.
    std::shared_ptr<const Accelerator> accelerator;
    /// Returns the new annotation's index.
    int annotate(AnnotationInfo annotation, AnnotationReader reader);

protected:
    /// Throws Error unless the source has these rows.
    void requireRows(std::int64_t first, std::int64_t count) const;

private:
    SourceInfo m_info;
    std::vector<AnnotationReader> m_annotationReaders;
};

/// A second base for a source whose read() may be open to several threads at once. Each thread can
/// then work on the rows that it has read while they are still in its cache.
class ConcurrentReading {
public:
    virtual ~ConcurrentReading() = default;
    virtual bool isConcurrent() const = 0;
};

inline bool readsConcurrently(const RowSource& source) {
    const auto* reading = dynamic_cast<const ConcurrentReading*>(&source);
    return reading != nullptr && reading->isConcurrent();
}

/// How many rows one read of a pass over a source takes: a few megabytes' worth or, within reason,
/// the whole bands that it reads fastest.
inline std::int64_t sourceBlockRows(const RowSource& source) {
    const SourceInfo& info = source.info();
    const std::int64_t width =
        1 + source.storedValues().value_or(info.rows * info.columns) / info.rows;
    const std::int64_t usual = 1 + (1 << 20) / width;
    const std::int64_t band = std::max<std::int64_t>(1, source.blockRows());
    return std::min(info.rows, band <= usual ? usual / band * band : std::min(band, 32 * usual));
}

} // namespace lloydscope
