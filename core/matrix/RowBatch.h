#pragma once

#include "core/base/Memory.h"
#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// A few rows of a source, in float64 and as sparse as they are stored.
namespace lloydscope {

/// A few rows on their way from a source to the matrix. A sparse row leaves out values that equal
/// their column's background: 0 at first, and then whatever the steps so far make of 0. Nothing
/// that is computed from a batch may depend on whether it is sparse.
struct RowBatch {
    /// How many rows of the pass come before these.
    std::int64_t first = 0;
    std::vector<std::int64_t> sourceRows;
    /// Which of the pass's Lanes they belong to.
    int lane = 0;
    int width = 0;
    bool isDense = true;
    /// Set only if all values are whole numbers from 0 to 65,535, which allows some short cuts.
    /// Whoever changes the values clears it.
    bool areCounts = false;
    /// Sparse only: where each row's values begin, and one more; and their columns, ascending.
    std::vector<std::int64_t> offsets;
    Buffer<std::int32_t> columns;
    Buffer<double> values;

    std::int64_t rows() const { return std::ssize(sourceRows); }
    std::int64_t start(std::int64_t row) const { return isDense ? row * width : offsets[row]; }
    std::span<double> row(std::int64_t index) {
        return {values.data() + start(index), values.data() + start(index + 1)};
    }

    /// Calls `use(column, value)` for each value that the row holds.
    template <typename Use>
    void forEach(std::int64_t row, const Use& use) {
        const std::int64_t begin = start(row);
        if (isDense) {
            for (int column = 0; column < width; ++column)
                use(column, values[begin + column]);
        } else {
            for (std::int64_t index = begin; index < offsets[row + 1]; ++index)
                use(columns[index], values[index]);
        }
    }

    /// The sum of the row's finite values, in column order. The background must be 0.
    double total(std::int64_t index);
    void makeDense(std::span<const double> background);
};

using BatchWork = std::function<void(RowBatch&)>;

/// Takes some of a batch's columns, in any order.
class ColumnPicker {
public:
    /// `columns` are distinct, and below `width`.
    ColumnPicker(std::span<const std::int32_t> columns, int width);

    void apply(RowBatch& batch) const;

private:
    void applyDense(RowBatch& batch) const;
    void applySparse(RowBatch& batch) const;

    std::vector<std::int32_t> m_columns;
    std::vector<std::int32_t> m_places; ///< Where each column goes, or -1.
    bool m_ascends;
};

/// How many values a row of this source stores, on average and at least 1.
std::int64_t valuesPerRow(const RowSource& source);

/// How many rows to read at once: enough for the source to keep all threads busy, and whole bands
/// of its chunks unless that takes more than `mostRows` or the source's bufferBytes.
std::int64_t rowsPerRead(const RowSource& source, std::int64_t mostRows);

/// Makes any batch a sparse one of its differences from an origin, with none of them 0.
class OriginSubtractor {
public:
    OriginSubtractor(std::vector<double> origin, std::span<const double> background);

    void apply(RowBatch& batch) const;

private:
    std::vector<double> m_origin;
    /// The columns whose background is not their origin, and the difference.
    std::vector<std::pair<std::int32_t, double>> m_moved;
};

} // namespace lloydscope
