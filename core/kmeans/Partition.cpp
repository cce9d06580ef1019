#include "core/kmeans/Partition.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// keepFarthest without the sorting.
void selectFarthest(std::vector<FarRow>& rows, int count) {
    if (std::ssize(rows) <= count)
        return;
    std::nth_element(rows.begin(), rows.begin() + count, rows.end());
    rows.resize(count);
}

} // namespace

std::int64_t clusterGrain(int columns) {
    return std::max(1, 32768 / columns);
}

Iteration iterationBetween(std::span<const std::int32_t> before,
                           std::span<const std::int32_t> after, bool recordMoves) {
    Iteration step;
    const bool isFirst = before.front() < 0;
    for (std::int64_t row = 0; row < std::ssize(after); ++row) {
        if (before[row] == after[row])
            continue;
        ++step.reassignments;
        if (recordMoves && !isFirst)
            step.moves.push_back({row, before[row], after[row]});
    }
    if (recordMoves && isFirst)
        step.labels.assign(after.begin(), after.end());
    return step;
}

void keepFarthest(std::vector<FarRow>& rows, int count) {
    const auto kept = std::min<std::int64_t>(count, std::ssize(rows));
    std::partial_sort(rows.begin(), rows.begin() + kept, rows.end());
    rows.resize(kept);
}

void FarRowMerger::add(std::vector<FarRow> rows) {
    selectFarthest(rows, m_count);
    const std::scoped_lock lock(m_mutex);
    m_rows.insert(m_rows.end(), rows.begin(), rows.end());
    if (std::ssize(m_rows) / 2 > m_count)
        selectFarthest(m_rows, m_count);
}

std::vector<FarRow> FarRowMerger::take() {
    keepFarthest(m_rows, m_count);
    return std::move(m_rows);
}

std::vector<std::int64_t> Partition::counts() {
    const ClusterSums& all = sums();
    std::vector<std::int64_t> counts(all.k());
    for (int cluster = 0; cluster < all.k(); ++cluster)
        counts[cluster] = all.count(cluster);
    return counts;
}

std::vector<int> Partition::moveToMeans(HostMatrix& centroids, Monitor& monitor) {
    const ClusterSums& all = sums();
    m_workers.forEachRange(all.k(), clusterGrain(centroids.columns()),
                           [&](std::int64_t first, std::int64_t end) {
                               monitor.throwIfCancelled();
                               for (std::int64_t cluster = first; cluster < end; ++cluster)
                                   all.moveToMean(int(cluster), centroids);
                           });
    std::vector<int> empty;
    for (int cluster = 0; cluster < all.k(); ++cluster) {
        if (all.weight(cluster) == 0)
            empty.push_back(cluster);
    }
    return empty;
}

void Partition::iterate(const RunPlan& plan, HostMatrix& centroids, const StepLimits& /*limits*/,
                        const IterationSink& sink, Monitor& monitor) {
    const Stopwatch stopwatch;
    assign(centroids, monitor);
    Iteration step = commit();

    const ClusterSums& all = sums();
    WideSum inertia = plan.squares;
    std::mutex mutex;
    m_workers.forEachRange(all.k(), clusterGrain(centroids.columns()),
                           [&](std::int64_t first, std::int64_t end) {
                               WideSum terms;
                               for (std::int64_t cluster = first; cluster < end; ++cluster)
                                   all.addInertiaTerms(terms, int(cluster), centroids);
                               const std::scoped_lock lock(mutex);
                               inertia.merge(terms);
                           });
    step.inertia = inertia.toDouble();
    step.seconds = stopwatch.seconds();
    sink({&step, 1}, centroids);
}

} // namespace lloydscope
