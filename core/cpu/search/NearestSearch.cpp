#include "core/cpu/search/NearestSearch.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/cpu/Kernels.h"
#include "core/kmeans/Distance.h"

#include <cstring>
#include <numeric>

namespace lloydscope::cpu {
namespace {

/// Puts `cut` of the clusters first, on one side of a plane: a few rounds of 2-means with the sizes
/// fixed.
void bisect(const Matrix& centroids, std::span<std::int32_t> clusters, std::size_t cut,
            const Monitor& monitor) {
    RowReader<float> rows(centroids);
    std::vector<double> direction(centroids.columns);
    std::vector<std::pair<double, std::int32_t>> heights(clusters.size());
    for (int round = 0; round < 3; ++round) {
        std::ranges::fill(direction, 0);
        for (std::size_t index = 0; index < clusters.size(); ++index) {
            monitor.throwIfCancelled();
            const double weight =
                index < cut ? -1 / double(cut) : 1 / double(clusters.size() - cut);
            const float* centroid = rows[clusters[index]];
            for (int column = 0; column < centroids.columns; ++column)
                direction[column] += weight * centroid[column];
        }
        for (std::size_t index = 0; index < clusters.size(); ++index) {
            monitor.throwIfCancelled();
            heights[index] = {std::transform_reduce(direction.begin(), direction.end(),
                                                    rows[clusters[index]], 0.0),
                              clusters[index]};
        }
        std::ranges::nth_element(heights, heights.begin() + std::ptrdiff_t(cut));
        for (std::size_t index = 0; index < clusters.size(); ++index)
            clusters[index] = heights[index].second;
    }
}

void orderRange(const Matrix& centroids, std::span<std::int32_t> clusters, std::size_t groupSize,
                const Monitor& monitor) {
    if (clusters.size() <= groupSize)
        return;
    const std::size_t cut = ((clusters.size() - 1) / groupSize + 1) / 2 * groupSize;
    bisect(centroids, clusters, cut, monitor);
    orderRange(centroids, clusters.first(cut), groupSize, monitor);
    orderRange(centroids, clusters.subspan(cut), groupSize, monitor);
}

/// Splits K centroids into at most `mostGroups` groups, none so small that keeping a bound for it
/// would cost as much as measuring it.
Grouping chooseGrouping(const Kernels& kernels, int k, int columns, int mostGroups) {
    const int leastSize = std::clamp(4096 / columns, 32, 96);
    // With long rows, the bounds take at most half as much memory as the matrix.
    const int groups = std::min({k / leastSize, std::clamp(columns / 2, 8, 64), mostGroups});
    if (groups <= 1)
        return {k, k};
    return {k, ((k - 1) / groups / kernels.tilePoints + 1) * kernels.tilePoints};
}

/// The cluster of each slot, such that centroids near each other tend to share a group. The order
/// affects how much is pruned, never a result.
std::vector<std::int32_t> orderIntoGroups(const Matrix& centroids, const Grouping& groups,
                                          const Monitor& monitor) {
    std::vector<std::int32_t> clusters(groups.k);
    std::iota(clusters.begin(), clusters.end(), 0);
    orderRange(centroids, clusters, groups.size, monitor);
    return clusters;
}

} // namespace

NearestSearch::NearestSearch(RowBlocks& blocks, const Kernels& kernels, Screens& screens, int k,
                             bool pruning)
    : m_blocks(blocks),
      m_kernels(kernels),
      m_screens(screens),
      m_groups(chooseGrouping(kernels, k, blocks.matrix().columns, k)),
      m_pruning(pruning) {
    const Matrix& matrix = blocks.matrix();
    // A row has its slot, its label once the run ends and, about one time in four, a move.
    const double needed =
        12 * double(matrix.rows) +
        k * ((6.0 + elementBytes(pointType(matrix.type))) * matrix.columns + 48) +
        2 * BlockSearch::bytes(m_groups, matrix.columns, blocks.stride()) * blocks.busyThreads();
    requireMemory(needed, "Assigning " + formatCount(matrix.rows, "row") + " to " +
                              formatCount(k, "cluster"));

    // Where memory is short, the bounds give way: first to fewer groups, then altogether.
    const Grouping preferred = m_groups;
    while (m_pruning &&
           !canSpare(needed + double(blocks.count() * boundsPerBlock()) * sizeof(float))) {
        m_pruning = m_groups.count() > 1;
        m_groups = m_pruning ? chooseGrouping(kernels, k, matrix.columns, m_groups.count() / 2)
                             : preferred;
    }
    if (m_pruning)
        m_bounds = Buffer<float>(blocks.count() * boundsPerBlock());

    m_screens.resizePoints(k);
    m_centroids = HostMatrix(k, matrix.columns, pointType(matrix.type));
    m_drifts.resize(k);
    m_slots = Buffer<std::int32_t>(matrix.rows);
    m_moves.resize(blocks.count());
    m_scratch.resize(blocks.busyThreads());
}

std::int64_t NearestSearch::boundsPerBlock() const {
    return std::int64_t(m_groups.count() + 1) * m_blocks.stride();
}

void NearestSearch::search(const Matrix& centroids, const MoveSink& sink, Monitor& monitor) {
    takeCentroids(centroids, monitor);
    summariseDrifts();

    std::optional<ScreenView> integer;
    if (m_screens.integer && m_integerRest == 0)
        integer = m_screens.integer->view();
    m_blocks.forEach(
        m_groups.k / 2.0 + 2, &monitor,
        [&](const Block& block, const Worker& worker) {
            searchBlock(block, centroids, integer, sink, worker);
        },
        Phase::Iterating);
    judgeIntegerScreen();
}

/// Hands the centroids that changed to the screens, and notes how far they moved.
void NearestSearch::takeCentroids(const Matrix& centroids, Monitor& monitor) {
    const int k = m_groups.k;
    const int columns = m_blocks.matrix().columns;
    if (!m_labelled) {
        m_clusters = orderIntoGroups(centroids, m_groups, monitor);
        m_slotsOfClusters.resize(k);
        for (int slot = 0; slot < k; ++slot)
            m_slotsOfClusters[m_clusters[slot]] = slot;
    }

    const std::int64_t grain = std::max(1, 16384 / columns);
    const Pass pass{(k - 1) / grain + 1, 16 * double(centroids.size()), &monitor};
    m_blocks.workers().forEach(pass, [&](std::int64_t item, const Worker&) {
        for (std::int64_t cluster = item * grain;
             cluster < std::min(centroids.rows, (item + 1) * grain); ++cluster) {
            const int slot = m_slotsOfClusters[cluster];
            m_drifts[slot] = 0;
            if (m_labelled) {
                const double square = squaredDistance(centroids, cluster, m_centroids, cluster);
                if (square == 0)
                    continue;
                m_drifts[slot] = m_screens.direct.upperBound(square);
            }
            m_centroids.setRows(cluster, centroids.slice(cluster, 1));
            m_screens.setPoint(slot, centroids.slice(cluster, 1));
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

void NearestSearch::searchBlock(const Block& block, const Matrix& centroids,
                                const std::optional<ScreenView>& integer, const MoveSink& sink,
                                const Worker& worker) {
    const int stride = m_blocks.stride();
    std::unique_ptr<Scratch>& scratch = m_scratch[worker.index()];
    if (!scratch) {
        scratch = std::make_unique<Scratch>(
            BlockSearch(m_kernels, m_groups, m_blocks.matrix().columns, stride),
            Buffer<std::int32_t>(stride), Buffer<float>(m_pruning ? 0 : boundsPerBlock()));
        std::fill_n(scratch->slots.data(), stride, 0);
    }

    float* upper = m_pruning ? &m_bounds[block.index * boundsPerBlock()] : scratch->bounds.data();
    const BlockBounds bounds{block.rows, stride,        m_groups, scratch->slots.data(),
                             upper,      upper + stride};
    std::int32_t* committed = &m_slots[block.first];
    const bool fresh = !m_labelled || !m_pruning;
    if (fresh) {
        std::fill_n(bounds.upper, stride, std::numeric_limits<float>::infinity());
        std::fill_n(bounds.lower, boundsPerBlock() - stride, 0.0F);
    } else {
        std::copy_n(committed, block.rows, bounds.slots);
        m_kernels.loosen(bounds, m_drifts.data(), m_groupDrifts.data());
    }

    const BlockRows rows = m_blocks.rowsOf(block, worker);
    const CentroidViews views{integer ? std::optional(integer->from(block.first)) : std::nullopt,
                              m_screens.direct.view(rows.only({})), centroids, m_clusters};
    const RowList opened = scratch->search.run(rows, views, bounds, fresh, worker);

    std::vector<Move>& moves = scratch->moves;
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
    if (sink)
        sink(moves, worker);
}

/// Where the direct screen had to redo most of the work, it goes alone for a while.
void NearestSearch::judgeIntegerScreen() {
    Effort total;
    for (const std::unique_ptr<Scratch>& scratch : m_scratch) {
        const Effort effort = scratch ? scratch->search.takeEffort() : Effort();
        total.integer += effort.integer;
        total.direct += effort.direct;
    }
    if (m_integerRest > 0)
        --m_integerRest;
    else if (total.direct > 0.6 * total.integer)
        m_integerRest = 7;
}

std::int64_t NearestSearch::commit(Buffer<Move>* moves) {
    if (!std::exchange(m_labelled, true))
        return m_blocks.matrix().rows;

    std::int64_t count = 0;
    for (const std::vector<Move>& ofBlock : m_moves)
        count += std::ssize(ofBlock);
    if (moves != nullptr) {
        requireMemory(double(count) * sizeof(Move), "Recording the history");
        moves->reserve(count);
        for (const std::vector<Move>& ofBlock : m_moves)
            moves->insert(moves->end(), ofBlock.begin(), ofBlock.end());
    }
    const Pass pass{m_blocks.count(), 16 * double(count)};
    m_blocks.workers().forEach(pass, [&](std::int64_t block, const Worker&) {
        for (const Move& move : std::exchange(m_moves[block], {}))
            m_slots[move.row] = m_slotsOfClusters[move.to];
    });
    return count;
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
