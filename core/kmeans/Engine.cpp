#include "core/kmeans/Engine.h"

#include "core/data/Memory.h"
#include "core/data/Stopwatch.h"

#include <algorithm>

namespace lloydscope {

std::int64_t clusterGrain(int columns) {
    return std::max(1, 32768 / columns);
}

void keepFarthest(std::vector<FarRow>& rows, int count) {
    const auto kept = std::min<std::int64_t>(count, std::ssize(rows));
    std::partial_sort(rows.begin(), rows.begin() + kept, rows.end());
    rows.resize(kept);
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
        work(part, *makeSibling({values.data(), std::ssize(parts[part]), columns()}));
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
        if (all.count(cluster) == 0)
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
