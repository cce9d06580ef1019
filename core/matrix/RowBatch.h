#pragma once

#include "core/data/Bulk.h"

#include <cstdint>
#include <span>

namespace lloydscope::prepare {

/// A few rows on their way from a source to the matrix. A sparse row leaves out values that equal
/// their column's background: 0 at first, and then whatever the steps so far make of 0. Nothing
/// that is computed from a slice may depend on whether it is sparse.
struct Slice {
    /// How many rows of the pass come before these.
    std::int64_t first = 0;
    std::vector<std::int64_t> sourceRows;
    int width = 0;
    bool isDense = true;
    /// Sparse only: where each row's values begin, and one more; and their columns, ascending.
    std::vector<std::int64_t> offsets;
    Bulk<std::int32_t> columns;
    Bulk<double> values;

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

/// Takes some of a slice's columns, in any order.
class ColumnPicker {
public:
    /// `columns` are distinct, and below `width`.
    ColumnPicker(std::span<const std::int32_t> columns, int width);

    void apply(Slice& slice) const;

private:
    void applyDense(Slice& slice) const;
    void applySparse(Slice& slice) const;

    std::vector<std::int32_t> m_columns;
    std::vector<std::int32_t> m_places; ///< Where each column goes, or -1.
    bool m_ascends;
};

} // namespace lloydscope::prepare
