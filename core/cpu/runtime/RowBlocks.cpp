#include "core/cpu/runtime/RowBlocks.h"

#include "core/cpu/Kernels.h"

namespace lloydscope::cpu {
namespace {

/// Large blocks fill the vectors when pruning leaves few rows. Small ones keep all threads busy
/// and notice a cancel soon.
int chooseBlockRows(const Matrix& matrix, int threads) {
    constexpr std::int64_t mostRows = 4096;
    constexpr std::int64_t mostValues = 1 << 22;
    const std::int64_t share = matrix.rows / (std::int64_t(8) * threads);
    const std::int64_t rows = std::min(mostRows, (share / chunkRows + 1) * chunkRows);
    const std::int64_t fitting = mostValues / std::max(1, matrix.columns);
    // A panel takes as long with one row as when it is full, so long rows come in whole panels, up
    // to eight times as many values.
    constexpr std::int64_t panel = 2 * mostLanes;
    return int(fitting >= panel ? std::min(rows, fitting / panel * panel)
                                : std::clamp<std::int64_t>(8 * fitting, 4, panel));
}

} // namespace

Matrix BlockRows::only(std::span<const std::int32_t> rows) const {
    if (m_stored.type == ElementType::Float32)
        return m_stored;
    if (isFloat64()) {
        for (const std::int64_t row : rows)
            convertValues(m_stored.slice(row, 1), ElementType::Float32,
                          m_copy + row * m_stored.columns);
    } else {
        widenRows(m_stored, rows, m_copy);
    }
    return {m_copy, m_stored.rows, m_stored.columns, Location::Host, m_stored.weights};
}

Matrix BlockRows::all() const {
    if (m_stored.type != ElementType::Float32)
        convertValues(m_stored, ElementType::Float32, m_copy);
    return only({});
}

RowBlocks::RowBlocks(const Matrix& matrix, Workers& workers)
    : m_matrix(matrix),
      m_workers(workers),
      m_blockRows(chooseBlockRows(matrix, m_workers.count())),
      m_copies(workers.count()) {}

Block RowBlocks::block(std::int64_t index) const {
    const std::int64_t first = index * m_blockRows;
    return {index, first, int(std::min<std::int64_t>(m_blockRows, m_matrix.rows - first))};
}

BlockRows RowBlocks::rowsOf(const Block& block, const Worker& worker) {
    Buffer<float>& copy = m_copies[worker.index()];
    if (m_matrix.type != ElementType::Float32)
        copy.resize(std::size_t(m_blockRows) * m_matrix.columns);
    return {m_matrix.slice(block.first, block.rows), copy.data()};
}

int RowBlocks::stride() const {
    // The spare vector also keeps the arrays of a block from sharing the same cache sets.
    return ((m_blockRows + mostLanes - 1) / mostLanes + 1) * mostLanes;
}

void RowBlocks::forEach(double operationsPerValue, Monitor* monitor,
                        const std::function<void(const Block&, const Worker&)>& work,
                        std::optional<Phase> phase) {
    m_workers.forEach(
        {count(), operationsPerValue * double(m_matrix.size()), monitor, phase},
        [&](std::int64_t index, const Worker& worker) { work(block(index), worker); });
}

} // namespace lloydscope::cpu
