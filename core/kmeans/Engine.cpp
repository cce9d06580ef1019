#include "core/kmeans/Engine.h"

#include "core/data/Memory.h"
#include "core/data/Stopwatch.h"

#include <algorithm>

namespace lloydscope {

std::int64_t clusterGrain(int columns) {
    return std::max(1, 32768 / columns);
}

Step stepBetween(std::span<const std::int32_t> before, std::span<const std::int32_t> after,
                 bool recordMoves) {
    Step step;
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

std::vector<float> Engine::copyWeights(std::span<const std::int64_t> rows) const {
    const std::span all = weights();
    std::vector<float> chosen(all.empty() ? 0 : rows.size());
    for (std::size_t index = 0; index < chosen.size(); ++index)
        chosen[index] = all[rows[index]];
    return chosen;
}

Trial Engine::drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor) {
    Trial trial{drawRows(offsets), {}};
    trial.gains = tryCandidates(trial.candidates, monitor);
    return trial;
}

void Engine::forEachPart(std::span<const std::vector<std::int64_t>> parts, const PartWork& work) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
        requireMemory(double(parts[part].size()) * columns() * sizeof(float), "A part of the rows");
        const std::vector<float> values = copyRows(parts[part]);
        const std::vector<float> own = copyWeights(parts[part]);
        work(part, *makeSibling({values.data(), std::ssize(parts[part]), columns(), Location::Host,
                                 weightsOrNull(own)}));
    }
}

std::vector<std::int64_t> Engine::counts() {
    const ClusterSums& all = sums();
    std::vector<std::int64_t> counts(all.k());
    for (int cluster = 0; cluster < all.k(); ++cluster)
        counts[cluster] = all.count(cluster);
    return counts;
}

std::vector<int> Engine::moveToMeans(std::span<float> centroids, Monitor& monitor) {
    const ClusterSums& all = sums();
    forEachRange(all.k(), clusterGrain(columns()), [&](std::int64_t first, std::int64_t end) {
        monitor.throwIfCancelled();
        for (std::int64_t cluster = first; cluster < end; ++cluster)
            all.moveToMean(int(cluster), &centroids[cluster * columns()]);
    });
    std::vector<int> empty;
    for (int cluster = 0; cluster < all.k(); ++cluster) {
        if (all.weight(cluster) == 0)
            empty.push_back(cluster);
    }
    return empty;
}

void Engine::iterate(const RunPlan& plan, std::span<float> centroids, const Leeway& /*leeway*/,
                     const StepSink& sink, Monitor& monitor) {
    const Stopwatch stopwatch;
    assign(centroids, monitor);
    Step step = commit();

    const ClusterSums& all = sums();
    WideSum inertia = plan.squares;
    std::mutex mutex;
    forEachRange(all.k(), clusterGrain(columns()), [&](std::int64_t first, std::int64_t end) {
        WideSum terms;
        for (std::int64_t cluster = first; cluster < end; ++cluster)
            all.addInertiaTerms(terms, int(cluster), &centroids[cluster * columns()]);
        const std::scoped_lock lock(mutex);
        inertia.merge(terms);
    });
    step.inertia = inertia.toDouble();
    step.seconds = stopwatch.seconds();
    sink({&step, 1}, centroids);
}

void Engine::forEachRange(std::int64_t count, std::int64_t grain, const RangeWork& work) {
    for (std::int64_t first = 0; first < count; first += grain)
        work(first, std::min(count, first + grain));
}

} // namespace lloydscope
