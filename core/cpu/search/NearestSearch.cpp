#include "core/cpu/NearestSearch.h"

#include "core/cpu/CentroidGroups.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <cstring>
#include <numeric>

namespace lloydscope::cpu {

NearestSearch::NearestSearch(RowBlocks& blocks, const Kernels& kernels, Screens& screens, int k,
                             bool pruning)
    : m_blocks(blocks),
      m_kernels(kernels),
      m_screens(screens),
      m_groups(chooseGrouping(k, blocks.matrix().columns, k)),
      m_pruning(pruning) {
    const Matrix& matrix = blocks.matrix();
    // A row has its slot, its label once the run ends and, about one time in four, a move.
    const double needed =
        12 * double(matrix.rows) + k * (10.0 * matrix.columns + 48) +
        2 * BlockSearch::bytes(m_groups, matrix.columns, blocks.stride()) * blocks.busyThreads();
    requireMemory(needed, "Assigning " + formatCount(matrix.rows, "row") + " to " +
                              formatCount(k, "cluster"));

    // Where memory is short, the bounds give way: first to fewer groups, then altogether.
    const Grouping preferred = m_groups;
    while (m_pruning &&
           !canSpare(needed + double(blocks.count() * boundsPerBlock()) * sizeof(float))) {
        m_pruning = m_groups.count() > 1;
        m_groups = m_pruning ? chooseGrouping(k, matrix.columns, m_groups.count() / 2) : preferred;
    }
    if (m_pruning)
        m_bounds = Buffer<float>(blocks.count() * boundsPerBlock());

    m_screens.resizePoints(k);
    m_centroids = Buffer<float>(std::int64_t(k) * matrix.columns);
    m_drifts.resize(k);
    m_slots = Buffer<std::int32_t>(matrix.rows);
    m_moves.resize(blocks.count());
    m_desks.resize(blocks.busyThreads());
}

std::int64_t NearestSearch::boundsPerBlock() const {
    return std::int64_t(m_groups.count() + 1) * m_blocks.stride();
}

void NearestSearch::assign(std::span<const float> centroids, const MoveSink& sink,
                           Monitor& monitor) {
    takeCentroids(centroids, monitor);
    summariseDrifts();

    CentroidViews views{std::nullopt, m_screens.direct.view(),
                        Matrix{centroids.data(), m_groups.k, m_blocks.matrix().columns},
                        m_clusters};
    if (m_screens.integer && m_integerRest == 0)
        views.integer = m_screens.integer->view();
    m_blocks.forEach(
        m_groups.k / 2.0 + 2, &monitor,
        [&](const Block& block, const Worker& worker) { assignBlock(block, views, sink, worker); },
        Phase::Iterating);
    judgeIntegerScreen();
}

/// Hands the centroids that changed to the screens, and notes how far they moved.
void NearestSearch::takeCentroids(std::span<const float> centroids, Monitor& monitor) {
    const int k = m_groups.k;
    const int columns = m_blocks.matrix().columns;
    const Matrix next{centroids.data(), k, columns};
    if (!m_labelled) {
        m_clusters = orderIntoGroups(next, m_groups, monitor);
        m_slotsOfClusters.resize(k);
        for (int slot = 0; slot < k; ++slot)
            m_slotsOfClusters[m_clusters[slot]] = slot;
    }

    const std::int64_t grain = std::max(1, 16384 / columns);
    const Pass pass{(k - 1) / grain + 1, 16 * double(next.size()), &monitor};
    m_blocks.workers().forEach(pass, [&](std::int64_t item, const Worker&) {
        for (std::int64_t cluster = item * grain; cluster < std::min(next.rows, (item + 1) * grain);
             ++cluster) {
            const int slot = m_slotsOfClusters[cluster];
            const float* centroid = next.row(cluster);
            float* previous = &m_centroids[cluster * columns];
            m_drifts[slot] = 0;
            if (m_labelled) {
                const double square = std::transform_reduce(
                    centroid, centroid + columns, previous, 0.0, std::plus(),
                    [](double to, double from) { return (to - from) * (to - from); });
                if (square == 0)
                    continue;
                m_drifts[slot] = m_screens.direct.upperBound(square);
            }
            std::copy_n(centroid, columns, previous);
            m_screens.setPoint(slot, centroid);
        }
    });
}

void NearestSearch::summariseDrifts() {
    m_groupDrifts.assign(m_groups.count(), {});
    for (int slot = 0; slot < m_groups.k; ++slot) {
        GroupDrift& group = m_groupDrifts[slot / m_groups.size];
        if (m_drifts[slot] > group.largest)
            group = {m_drifts[slot], group.largest, slot};
        else
            group.second = std::max(group.second, m_drifts[slot]);
    }
}

void NearestSearch::assignBlock(const Block& block, CentroidViews views, const MoveSink& sink,
                                const Worker& worker) {
    const int stride = m_blocks.stride();
    std::unique_ptr<Desk>& desk = m_desks[worker.index()];
    if (!desk) {
        desk = std::make_unique<Desk>(
            BlockSearch(m_kernels, m_groups, m_blocks.matrix().columns, stride),
            Buffer<std::int32_t>(stride), Buffer<float>(m_pruning ? 0 : boundsPerBlock()));
        std::fill_n(desk->slots.data(), stride, 0);
    }

    float* upper = m_pruning ? &m_bounds[block.index * boundsPerBlock()] : desk->bounds.data();
    const BlockBounds bounds{block.rows,         stride, m_groups,
                             desk->slots.data(), upper,  upper + stride};
    std::int32_t* committed = &m_slots[block.first];
    const bool fresh = !m_labelled || !m_pruning;
    if (fresh) {
        std::fill_n(bounds.upper, stride, std::numeric_limits<float>::infinity());
        std::fill_n(bounds.lower, boundsPerBlock() - stride, 0.0F);
    } else {
        std::copy_n(committed, block.rows, bounds.slots);
        m_kernels.loosen(bounds, m_drifts.data(), m_groupDrifts.data());
    }

    views.direct = views.direct.from(block.first);
    if (views.integer)
        views.integer = views.integer->from(block.first);
    const RowList opened = desk->search.run(m_blocks.rowsOf(block), views, bounds, fresh, worker);

    std::vector<Move>& moves = desk->moves;
    moves.clear();
    if (m_labelled) {
        for (const int row : opened) {
            if (bounds.slots[row] != committed[row])
                moves.push_back(
                    {block.first + row, m_clusters[committed[row]], m_clusters[bounds.slots[row]]});
        }
        m_moves[block.index] = moves;
    } else {
        std::copy_n(bounds.slots, block.rows, committed);
        for (int row = 0; row < block.rows; ++row)
            moves.push_back({block.first + row, -1, m_clusters[committed[row]]});
    }
    sink(moves, worker);
}

/// Where the direct screen had to redo most of the work, it goes alone for a while.
void NearestSearch::judgeIntegerScreen() {
    Effort total;
    for (const std::unique_ptr<Desk>& desk : m_desks) {
        const Effort effort = desk ? desk->search.takeEffort() : Effort();
        total.integer += effort.integer;
        total.direct += effort.direct;
    }
    if (m_integerRest > 0)
        --m_integerRest;
    else if (total.direct > 0.6 * total.integer)
        m_integerRest = 7;
}

Step NearestSearch::commit(bool recordMoves) {
    Step step;
    if (!std::exchange(m_labelled, true)) {
        step.reassignments = m_blocks.matrix().rows;
        if (recordMoves) {
            step.labels.resize(step.reassignments);
            copyLabels(step.labels.data());
        }
        return step;
    }

    for (const std::vector<Move>& moves : m_moves)
        step.reassignments += std::ssize(moves);
    if (recordMoves) {
        requireMemory(double(step.reassignments) * sizeof(Move), "Recording the history");
        step.moves.reserve(step.reassignments);
        for (const std::vector<Move>& moves : m_moves)
            step.moves.insert(step.moves.end(), moves.begin(), moves.end());
    }
    const Pass pass{m_blocks.count(), 16 * double(step.reassignments)};
    m_blocks.workers().forEach(pass, [&](std::int64_t block, const Worker&) {
        for (const Move& move : std::exchange(m_moves[block], {}))
            m_slots[move.row] = m_slotsOfClusters[move.to];
    });
    return step;
}

void NearestSearch::copyLabels(const Block& block, std::int32_t* out) const {
    for (int row = 0; row < block.rows; ++row)
        out[row] = m_labelled ? m_clusters[m_slots[block.first + row]] : -1;
}

void NearestSearch::copyLabels(std::int32_t* out) const {
    m_blocks.forEach(1, nullptr, [&](const Block& block, const Worker&) {
        copyLabels(block, out + block.first);
    });
}

std::vector<std::int32_t> NearestSearch::labels() const {
    std::vector<std::int32_t> labels(m_blocks.matrix().rows);
    copyLabels(labels.data());
    return labels;
}

} // namespace lloydscope::cpu
