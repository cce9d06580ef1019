#pragma once

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/matrix/Matrix.h"

#include <algorithm>

namespace lloydscope::cpu {

/// Some consecutive rows of the matrix. Lists of a block's rows count from its first.
struct Block {
    std::int64_t index = 0;
    std::int64_t first = 0;
    int rows = 0;
};

/// A block's rows in float32, for one thread. Narrow ones are widened, and float64 ones rounded,
/// only as they are needed.
class BlockRows {
public:
    /// `copy` has room for the rows, unless they are float32.
    BlockRows(const Matrix& stored, float* copy) : m_stored(stored), m_copy(copy) {}

    /// Only the listed rows may be read, and those of earlier calls.
    Matrix only(std::span<const std::int32_t> rows) const;
    Matrix all() const;
    /// The same two for exact arithmetic, which takes float64 rows as they are.
    Matrix onlyExact(std::span<const std::int32_t> rows) const {
        return isFloat64() ? m_stored : only(rows);
    }
    Matrix allExact() const { return isFloat64() ? m_stored : all(); }

private:
    bool isFloat64() const { return m_stored.type == ElementType::Float64; }

    Matrix m_stored;
    float* m_copy;
};

/// The matrix cut into blocks, the unit of work of a thread.
class RowBlocks {
public:
    RowBlocks(const Matrix& matrix, Workers& workers);

    const Matrix& matrix() const { return m_matrix; }
    Workers& workers() { return m_workers; }
    int threads() const { return m_workers.count(); }
    /// How many threads can have a block at once.
    int busyThreads() const { return int(std::min<std::int64_t>(threads(), count())); }
    std::int64_t count() const { return (m_matrix.rows + m_blockRows - 1) / m_blockRows; }
    int blockRows() const { return m_blockRows; }
    Block block(std::int64_t index) const;
    /// Valid until the worker asks for another block.
    BlockRows rowsOf(const Block& block, const Worker& worker);
    /// The length of an array with an entry for each row of a block, and room for whole vectors.
    int stride() const;

    /// Calls `work` for each block, from several threads if `operationsPerValue` makes that pay.
    void forEach(double operationsPerValue, Monitor* monitor,
                 const std::function<void(const Block&, const Worker&)>& work,
                 std::optional<Phase> phase = std::nullopt);

private:
    Matrix m_matrix;
    Workers& m_workers;
    int m_blockRows;
    std::vector<Buffer<float>> m_copies; ///< One for each worker.
};

} // namespace lloydscope::cpu
