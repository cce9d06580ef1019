#pragma once

#include "core/data/RowFeed.h"

#include <algorithm>

namespace lloydscope::test {

/// Feeds the rows of a matrix in memory, which must outlive it.
class MatrixFeed : public RowFeed {
public:
    MatrixFeed(const Matrix& matrix, std::int64_t blockRows)
        : m_matrix(matrix), m_blockRows(blockRows) {}

    std::int64_t rows() const override { return m_matrix.rows; }
    int columns() const override { return m_matrix.columns; }
    std::span<const float> weights() const override { return m_matrix.allWeights(); }
    std::int64_t blockRows() const override { return m_blockRows; }
    std::int64_t leastRows() const override { return 3; }
    void read(RowRange range, float* values, Monitor& /*monitor*/) override {
        std::copy(m_matrix.row(range.first), m_matrix.row(range.end), values);
    }

private:
    Matrix m_matrix;
    std::int64_t m_blockRows;
};

} // namespace lloydscope::test
