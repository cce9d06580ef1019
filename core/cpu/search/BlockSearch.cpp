#include "core/cpu/search/BlockSearch.h"

#include <cfloat>
#include <cmath>

namespace lloydscope::cpu {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

float lowerBound(const Margin& margin, float square) {
    return std::sqrt(std::min(square, FLT_MAX)) * margin.below - margin.offset;
}

float upperBound(const Margin& margin, float square) {
    return std::sqrt(square) * margin.above + margin.offset;
}

/// The square beyond which a centroid is sure to be farther than `upper`: lowerBound's inverse.
float squareLimit(const Margin& margin, float upper) {
    const double root = (double(upper) + margin.offset) / margin.below;
    const double square = root * root * (1 + 0x1p-20) + FLT_MIN;
    return square < FLT_MAX ? float(square) : infinity;
}

/// How many centroids one row can meet in about a millisecond.
int sliceSize(int columns) {
    return std::max(1, (1 << 18) / columns);
}

} // namespace

BlockSearch::BlockSearch(const Kernels& kernels, const Grouping& groups, int columns, int stride)
    : m_kernels(kernels),
      m_panels(panelRoom(columns)),
      m_opened(stride),
      m_remaining(stride),
      m_groupRows(std::int64_t(groups.count()) * stride),
      m_groupSizes(groups.count()),
      m_runnerUp(stride),
      m_squares(groups.k) {}

double BlockSearch::bytes(const Grouping& groups, int columns, int stride) {
    return 4 * (double(panelRoom(columns)) + (groups.count() + 3.0) * stride + 2.0 * groups.k);
}

RowList BlockSearch::run(const BlockRows& block, const CentroidViews& views, BlockBounds bounds,
                         bool fresh, const Worker& worker) {
    bounds.runnerUp = m_runnerUp.data();
    const RowList opened = unsettled(bounds, m_opened.data());
    RowList remaining = opened;
    if (views.integer && !remaining.empty()) {
        m_effort.integer += scan(*views.integer, bounds, remaining, fresh, worker);
        remaining = unsettled(bounds, m_remaining.data());
        fresh = false;
    }
    block.only(remaining); // The direct screen reads these rows too.
    // Panels pay only if there are rows to fill them, for each group.
    if (std::ssize(remaining) * 4 > std::int64_t(m_kernels.panelRows) * bounds.groups.count() ||
        (!views.integer && !remaining.empty())) {
        m_effort.direct += scan(views.direct, bounds, remaining, fresh, worker);
        remaining = unsettled(bounds, m_remaining.data());
    }
    const Matrix exact = block.onlyExact({});
    for (const int row : remaining)
        settle(exact, views, bounds, row, worker);
    return opened;
}

RowList BlockSearch::unsettled(const BlockBounds& bounds, std::int32_t* list) const {
    return {list, std::size_t(m_kernels.listUnsettled(bounds, list))};
}

/// Measures the unsettled `rows`, group by group if that is cheaper. Returns the pairs measured.
double BlockSearch::scan(const ScreenView& screen, const BlockBounds& bounds, RowList rows,
                         bool fresh, const Worker& worker) {
    const Grouping& groups = bounds.groups;
    const auto inPanels = [&](std::size_t count) {
        return std::ceil(double(count) / m_kernels.panelRows) * m_kernels.panelRows;
    };
    const double allPairs = inPanels(rows.size()) * groups.k;
    const RowLists lists{m_groupRows.data(), m_groupSizes.data(), bounds.stride};
    double groupPairs = allPairs;
    if (!fresh && groups.count() > 1) {
        // Packing a row again and merging its result costs about as much as this many centroids.
        const double overhead =
            (screen.integer ? 3 * m_kernels.tilePoints : 12) + 160.0 / (screen.words + 2);
        m_kernels.listByGroup(bounds, lists);
        groupPairs = 0;
        for (int group = 0; group < groups.count(); ++group)
            groupPairs += inPanels(lists[group].size()) * (groups.size + overhead);
    }
    if (groupPairs >= allPairs) {
        m_kernels.scanAll(screen, bounds, rows, m_panels.data(), worker);
        return allPairs;
    }

    // Each row's own group is among those scanned, so its old centroid competes like any other.
    for (const int row : rows)
        bounds.upper[row] = infinity;
    for (int group = 0; group < groups.count(); ++group)
        m_kernels.scanGroup(screen, bounds, lists[group], group, m_panels.data(), worker);
    for (const int row : rows)
        bounds.lowerOf(bounds.slots[row] / groups.size)[row] = bounds.runnerUp[row];
    return groupPairs;
}

/// Finds one row's nearest centroid for certain.
void BlockSearch::settle(const Matrix& rows, const CentroidViews& views, const BlockBounds& bounds,
                         int row, const Worker& worker) {
    const Grouping& groups = bounds.groups;
    const Margin& margin = views.direct.margin;
    const int slice = sliceSize(rows.columns);
    const int ownGroup = bounds.slots[row] / groups.size;
    float least = infinity;
    m_openGroups.clear();
    for (int group = 0, count = groups.count(); group < count; ++group) {
        if (group != ownGroup && bounds.lowerOf(group)[row] > bounds.upper[row])
            continue;
        float groupLeast = infinity;
        for (int first = groups.begin(group), size = 0; first < groups.end(group); first += size) {
            worker.throwIfCancelled();
            size = std::min(slice, groups.end(group) - first);
            groupLeast = std::min(groupLeast, m_kernels.directSquares(views.direct, row, first,
                                                                      size, &m_squares[first]));
            m_effort.direct += size;
        }
        m_openGroups.emplace_back(group, groupLeast);
        least = std::min(least, groupLeast);
    }

    const float limit = squareLimit(margin, upperBound(margin, least));
    m_contenders.clear();
    for (const auto& [group, groupLeast] : m_openGroups) {
        bounds.lowerOf(group)[row] = lowerBound(margin, groupLeast);
        for (int slot = groups.begin(group), end = groups.end(group);
             groupLeast <= limit && slot < end; ++slot) {
            if (m_squares[slot] <= limit)
                m_contenders.push_back(slot);
        }
    }
    const int slot =
        m_contenders.size() == 1 ? m_contenders[0] : nearestOf(rows, views, row, worker);

    const int group = slot / groups.size;
    bounds.slots[row] = slot;
    bounds.upper[row] = upperBound(margin, std::exchange(m_squares[slot], infinity));
    bounds.lowerOf(group)[row] =
        lowerBound(margin, *std::min_element(&m_squares[groups.begin(group)],
                                             m_squares.data() + groups.end(group)));
}

/// The contender with the least exactDistance, and of equals the one with the lowest cluster.
int BlockSearch::nearestOf(const Matrix& rows, const CentroidViews& views, int row,
                           const Worker& worker) const {
    const int slice = std::min(chunkRows, sliceSize(rows.columns));
    std::pair best(std::numeric_limits<double>::infinity(), 0);
    int bestSlot = 0;
    for (std::size_t first = 0; first < m_contenders.size(); first += slice) {
        worker.throwIfCancelled();
        const std::size_t count = std::min<std::size_t>(slice, m_contenders.size() - first);
        std::int32_t clusters[chunkRows];
        double distances[chunkRows];
        for (std::size_t index = 0; index < count; ++index)
            clusters[index] = views.clusters[m_contenders[first + index]];
        // The distance is symmetric, so the centroids can take the lanes.
        m_kernels.exactDistances(views.exact, {clusters, count}, rows.slice(row, 1), nullptr,
                                 distances);
        for (std::size_t index = 0; index < count; ++index) {
            if (const std::pair rival(distances[index], clusters[index]); rival < best) {
                best = rival;
                bestSlot = m_contenders[first + index];
            }
        }
    }
    return bestSlot;
}

} // namespace lloydscope::cpu
