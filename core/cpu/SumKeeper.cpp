#include "core/cpu/SumKeeper.h"

#include "core/cpu/Buffer.h"

namespace lloydscope::cpu {
namespace {

constexpr int manyClusters = 256;

} // namespace

SumKeeper::SumKeeper(const RowBlocks& blocks, const Kernels& kernels, const SumLayout& layout,
                     int k)
    : m_matrix(blocks.matrix()), m_kernels(kernels), m_sums(layout, k) {
    for (const ColumnFormat& format : layout.formats)
        m_inverseUnits.push_back(powerOfTwo(-format.unitExponent));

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
    const bool shared = !m_locks.empty();
    ClusterSums& sums = shared || worker.index() == 0 ? m_sums : m_changes[worker.index() - 1];
    const auto moveRow = [&](const Move& move, std::int64_t* from, std::int64_t* to) {
        const float* row = m_matrix.row(move.row);
        if (!sums.layout().isWeighted) {
            m_kernels.moveRow(row, sums.layout(), m_inverseUnits.data(), from, to);
            return;
        }
        if (from != nullptr)
            sums.add(move.from, row, -1, m_matrix.weights[move.row]);
        if (to != nullptr)
            sums.add(move.to, row, 1, m_matrix.weights[move.row]);
    };
    const auto lockOf = [&](unsigned cluster) {
        return std::scoped_lock(m_locks[cluster % manyClusters].mutex);
    };

    // The integer screen has not brought the rows themselves into the cache.
    const int fetchedColumns = std::min(m_matrix.columns, 128);
    const std::size_t ahead = 4 + 256 / std::max(16, fetchedColumns);
    std::size_t fetched = 0;
    for (std::size_t index = 0; index < moves.size(); ++index) {
        for (; fetched < std::min(moves.size(), index + ahead); ++fetched) {
            const float* coming = m_matrix.row(moves[fetched].row);
            for (int column = 0; column < fetchedColumns; column += 16)
                __builtin_prefetch(coming + column);
            __builtin_prefetch(coming + fetchedColumns - 1);
        }

        worker.throwIfCancelled();
        const Move& move = moves[index];
        std::int64_t* from = move.from >= 0 ? sums.limbs(move.from) : nullptr;
        if (!shared) {
            moveRow(move, from, sums.limbs(move.to));
            continue;
        }
        if (from != nullptr) {
            const auto lock = lockOf(move.from);
            moveRow(move, from, nullptr);
        }
        const auto lock = lockOf(move.to);
        moveRow(move, nullptr, sums.limbs(move.to));
    }
}

void SumKeeper::collect() {
    for (ClusterSums& changes : m_changes) {
        m_sums.merge(changes);
        std::ranges::fill(changes.limbs(), 0);
    }
}

} // namespace lloydscope::cpu
