#pragma once

#include "core/cpu/Workers.h"
#include "core/data/Matrix.h"

#include <algorithm>

namespace lloydscope::cpu {

/// Some consecutive rows of the matrix. Lists of a block's rows count from its first.
struct Block {
    std::int64_t index = 0;
    std::int64_t first = 0;
    int rows = 0;
};

/// The matrix cut into blocks, the unit of work of a thread.
class RowBlocks {
public:
    RowBlocks(const Matrix& matrix, int threads);

    const Matrix& matrix() const { return m_matrix; }
    Workers& workers() { return m_workers; }
    int threads() const { return m_workers.count(); }
    /// How many threads can have a block at once.
    int busyThreads() const { return int(std::min<std::int64_t>(threads(), count())); }
    std::int64_t count() const { return (m_matrix.rows + m_blockRows - 1) / m_blockRows; }
    Block block(std::int64_t index) const;
    Matrix rowsOf(const Block& block) const { return m_matrix.slice(block.first, block.rows); }
    /// The length of an array with an entry for each row of a block, and room for whole vectors.
    int stride() const;

    /// Calls `work` for each block, from several threads if `operationsPerValue` makes that pay.
    void forEach(double operationsPerValue, Monitor* monitor,
                 const std::function<void(const Block&, const Worker&)>& work,
                 std::optional<Phase> phase = std::nullopt);

private:
    Matrix m_matrix;
    Workers m_workers;
    int m_blockRows;
};

} // namespace lloydscope::cpu
