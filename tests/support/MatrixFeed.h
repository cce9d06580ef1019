#pragma once

#include "core/matrix/RowFeed.h"

namespace lloydscope::test {

/// Feeds the rows of a matrix in memory, which must outlive it.
class MatrixFeed : public RowFeed {
public:
    MatrixFeed(const Matrix& matrix, std::int64_t blockRows)
        : m_matrix(matrix), m_blockRows(blockRows) {}

    std::int64_t rows() const override { return m_matrix.rows; }
    int columns() const override { return m_matrix.columns; }
    ElementType type() const override { return m_matrix.type; }
    std::span<const float> weights() const override { return m_matrix.allWeights(); }
    std::int64_t blockRows() const override { return m_blockRows; }
    std::int64_t leastRows() const override { return 3; }
    void read(RowRange range, HostMatrix& target, std::int64_t first,
              Monitor& /*monitor*/) override {
        target.setRows(first, m_matrix.slice(range.first, range.size()));
    }

private:
    Matrix m_matrix;
    std::int64_t m_blockRows;
};

} // namespace lloydscope::test
