#include "core/cpu/RowBlocks.h"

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

RowBlocks::RowBlocks(const Matrix& matrix, int threads)
    : m_matrix(matrix),
      m_workers(threads),
      m_blockRows(chooseBlockRows(matrix, m_workers.count())) {}

Block RowBlocks::block(std::int64_t index) const {
    const std::int64_t first = index * m_blockRows;
    return {index, first, int(std::min<std::int64_t>(m_blockRows, m_matrix.rows - first))};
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
