#pragma once

#include "core/data/Annotation.h"
#include "core/data/SourceInfo.h"

#include <functional>
#include <memory>

namespace lloydscope {

/// Rows without their zeros. A row's columns ascend, each at most once; a stored value may be 0.
struct SparseRows {
    std::vector<std::int64_t> offsets; ///< From 0, one per row and one more.
    std::vector<std::int32_t> columns;
    std::vector<double> values;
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

    /// Reads are cheapest when they start and end at multiples of this many rows.
    virtual std::int64_t blockRows() const { return 1; }

    /// Fills `values` with `count` x columns numbers, row by row.
    virtual void read(std::int64_t first, std::int64_t count, double* values) = 0;
    virtual void read(std::int64_t first, std::int64_t count, float* values) = 0;

    /// How many values a sparse source stores; none for a dense one.
    virtual std::optional<std::int64_t> storedValues() const { return std::nullopt; }
    /// Replaces `rows`. Any source can, but only a sparse one gains by it.
    virtual void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows);

    /// One column. A table gives it in the stored type, so that a 64-bit ID keeps its digits.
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
    /// Returns the new annotation's index.
    int annotate(AnnotationInfo annotation, AnnotationReader reader);

private:
    SourceInfo m_info;
    std::vector<AnnotationReader> m_annotationReaders;
};

} // namespace lloydscope
