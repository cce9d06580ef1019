#include "core/cpu/SumKeeper.h"

#include "core/cpu/Buffer.h"

namespace lloydscope::cpu {

SumKeeper::SumKeeper(const RowBlocks& blocks, const Kernels& kernels, const SumLayout& layout,
                     int k)
    : m_matrix(blocks.matrix()), m_kernels(kernels), m_sums(layout, k) {
    for (const ColumnFormat& format : layout.formats)
        m_inverseUnits.push_back(powerOfTwo(-format.unitExponent));

    constexpr int manyClusters = 256;
    const int threads = blocks.busyThreads();
    // Collecting takes as long as moving about one row for each cluster of each thread.
    const bool separate = k <= manyClusters && std::int64_t(k) * threads * 64 <= m_matrix.rows &&
                          canSpare(double(m_sums.limbs().size_bytes()) * threads);
    if (separate)
        m_changes.assign(threads - 1, m_sums);
    else if (threads > 1)
        m_locks = std::vector<Lock>(std::min(k, manyClusters));
}

void SumKeeper::apply(std::span<const Move> moves, const Worker& worker) {
    constexpr std::size_t ahead = 8;
    const int fetchedColumns = std::min(m_matrix.columns, 64);
    for (std::size_t index = 0; index < moves.size(); ++index) {
        if (index + ahead < moves.size()) {
            const float* coming = m_matrix.row(moves[index + ahead].row);
            for (int column = 0; column < fetchedColumns; column += 16)
                __builtin_prefetch(coming + column);
        }
        worker.throwIfCancelled();
        const Move& move = moves[index];
        if (move.from >= 0)
            add(move.from, m_matrix.row(move.row), -1, worker);
        add(move.to, m_matrix.row(move.row), 1, worker);
    }
}

void SumKeeper::add(int cluster, const float* row, int sign, const Worker& worker) {
    const bool shared = !m_locks.empty();
    ClusterSums& sums = shared || worker.index() == 0 ? m_sums : m_changes[worker.index() - 1];
    const std::unique_lock lock = shared ? std::unique_lock(m_locks[cluster % m_locks.size()].mutex)
                                         : std::unique_lock<std::mutex>();
    m_kernels.addToSum(row, sign, sums.layout(), m_inverseUnits.data(), sums.limbs(cluster));
}

void SumKeeper::collect() {
    for (ClusterSums& changes : m_changes) {
        m_sums.merge(changes);
        std::ranges::fill(changes.limbs(), 0);
    }
}

} // namespace lloydscope::cpu
