#include "core/cpu/lloyd/CpuPartition.h"

#include "core/kmeans/Distance.h"

#include <numeric>

namespace lloydscope::cpu {
namespace {

constexpr int manyClusters = 256;

/// Kernels::moveRow for float64. It cuts each value into limbs by multiplying, which gives the same
/// sums as ClusterSums::add without its divisions and branches.
void moveFloat64Row(const double* row, const SumLayout& layout, const double* inverseUnits,
                    std::int64_t* from, std::int64_t* to) {
    const auto moveSlot = [&](int slot, std::int64_t amount) {
        if (from != nullptr)
            from[slot] -= amount;
        if (to != nullptr)
            to[slot] += amount;
    };
    for (int column = 0; column < layout.columns(); ++column) {
        const ColumnFormat& format = layout.formats[column];
        double value = row[column];
        // Only such a small value can have digits that its float32 terms lose.
        if (std::abs(value) < 0x1p-90) {
            const auto [high, middle, low] = floatTerms(value);
            value = double(high) + middle + low;
        }
        const double limbFactor = powerOfTwo(format.limbBits);
        double rest = value * inverseUnits[column];
        for (int limb = 0; limb < format.limbCount; ++limb) {
            const auto whole = std::int64_t(rest);
            moveSlot(format.slot(column, limb), whole);
            rest = (rest - double(whole)) * limbFactor;
        }
    }
    moveSlot(layout.slotCount - 1, 1);
}

} // namespace

CpuPartition::CpuPartition(RowBlocks& blocks, const Kernels& kernels, Screens& screens,
                           const RunPlan& plan, bool pruning)
    : Partition(blocks.workers()),
      m_blocks(blocks),
      m_kernels(kernels),
      m_recordMoves(plan.recordMoves),
      m_sums(plan.layout, plan.k),
      m_search(blocks, kernels, screens, plan.k, pruning) {
    const int k = plan.k;
    for (const ColumnFormat& format : plan.layout.formats)
        m_inverseUnits.push_back(powerOfTwo(-format.unitExponent));

    const int threads = blocks.busyThreads();
    // Collecting takes as long as moving about one row for each cluster of each thread.
    const bool separate = k <= manyClusters &&
                          std::int64_t(k) * threads * 64 <= blocks.matrix().rows &&
                          canSpare(double(m_sums.limbs().size_bytes()) * threads);
    if (separate)
        m_changes.assign(threads - 1, m_sums);
    else if (threads > 1)
        m_locks = std::vector<Lock>(std::min(k, manyClusters));
}

void CpuPartition::apply(std::span<const Move> moves, const Worker& worker) {
    const Matrix& matrix = m_blocks.matrix();
    RowReader<float> rows(matrix);
    const bool shared = !m_locks.empty();
    ClusterSums& sums = shared || worker.index() == 0 ? m_sums : m_changes[worker.index() - 1];
    const auto moveRow = [&](const Move& move, std::int64_t* from, std::int64_t* to) {
        const auto moveWeighted = [&](const auto* row) {
            if (from != nullptr)
                sums.add(move.from, row, -1, matrix.weights[move.row]);
            if (to != nullptr)
                sums.add(move.to, row, 1, matrix.weights[move.row]);
        };
        const SumLayout& layout = sums.layout();
        const bool isFloat64 = matrix.type == ElementType::Float64;
        if (layout.isWeighted && isFloat64)
            moveWeighted(matrix.row<double>(move.row));
        else if (layout.isWeighted)
            moveWeighted(rows[move.row]);
        else if (isFloat64)
            moveFloat64Row(matrix.row<double>(move.row), layout, m_inverseUnits.data(), from, to);
        else
            m_kernels.moveRow(rows[move.row], layout, m_inverseUnits.data(), from, to);
    };
    const auto lockOf = [&](unsigned cluster) {
        return std::scoped_lock(m_locks[cluster % manyClusters].mutex);
    };

    // The integer screen has not brought the rows themselves into the cache.
    const std::int64_t fetchedBytes = std::min<std::int64_t>(matrix.rowBytes(), 512);
    const std::size_t ahead = 4 + 1024 / std::max<std::int64_t>(64, fetchedBytes);
    std::size_t fetched = 0;
    for (std::size_t index = 0; index < moves.size(); ++index) {
        for (; fetched < std::min(moves.size(), index + ahead); ++fetched) {
            const std::byte* coming = matrix.address(moves[fetched].row);
            for (int offset = 0; offset < fetchedBytes; offset += 64)
                __builtin_prefetch(coming + offset);
            __builtin_prefetch(coming + fetchedBytes - 1);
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

void CpuPartition::assign(const Matrix& centroids, Monitor& monitor) {
    m_search.search(centroids, std::bind_front(&CpuPartition::apply, this), monitor);
}

Iteration CpuPartition::commit() {
    for (ClusterSums& changes : m_changes) {
        m_sums.merge(changes);
        std::ranges::fill(changes.limbs(), 0);
    }
    Iteration step;
    const bool isFirst = !m_search.hasLabels();
    step.reassignments = m_search.commit(m_recordMoves ? &step.moves : nullptr);
    if (isFirst && m_recordMoves) {
        step.labels.resize(step.reassignments);
        m_search.copyLabels(step.labels.data());
    }
    return step;
}

std::vector<FarRow> CpuPartition::farthestRows(const Matrix& centroids, int count,
                                               Monitor& monitor) {
    std::vector<std::int32_t> everyRow(m_blocks.stride());
    std::iota(everyRow.begin(), everyRow.end(), 0);
    FarRowMerger farthest(count);
    m_blocks.forEach(4, &monitor, [&](const Block& block, const Worker& worker) {
        std::vector<std::int32_t> clusters(block.rows);
        std::vector<double> distances(block.rows);
        m_search.copyLabels(block, clusters.data());
        const BlockRows rows = m_blocks.rowsOf(block, worker);
        m_kernels.exactDistances(rows.allExact(), RowList(everyRow).first(block.rows), centroids,
                                 clusters.data(), distances.data());
        std::vector<FarRow> far;
        for (int row = 0; row < block.rows; ++row) {
            const double distance =
                weighted(distances[row], m_blocks.matrix().weights, block.first + row);
            if (distance > 0)
                far.push_back({block.first + row, distance});
        }
        farthest.add(std::move(far));
    });
    return farthest.take();
}

} // namespace lloydscope::cpu
