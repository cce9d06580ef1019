#include "core/kmeans/Stability.h"

#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// What one trial makes of one cluster.
struct Recovery {
    double jaccard = 0;
    int rows = 0;
};

/// A default run, but on many values without its repair, which would take most of a sweep's time.
Run clusterAnew(Engine& engine, const Options& options, Monitor& monitor) {
    if (engine.rows() * engine.columns() <= 1 << 19)
        return runLloyd(engine, options, monitor);
    Options quick = options;
    quick.quick = true;
    return runLloyd(engine, options, monitor,
                    runLloyd(engine, quick, monitor).last.centroids.toDoubles());
}

/// `run` has clustered the `chosen` of the rows that have these labels.
std::vector<Recovery> recoveries(std::span<const std::int32_t> labels,
                                 std::span<const std::int64_t> chosen, const Run& run) {
    const std::int64_t k = run.options.k;
    std::vector<int> shared(k * k);
    std::vector<Recovery> clusters(k);
    for (std::size_t place = 0; place < chosen.size(); ++place) {
        ++shared[labels[chosen[place]] * k + run.last.labels[place]];
        ++clusters[labels[chosen[place]]].rows;
    }
    for (std::int64_t pair = 0; pair < k * k; ++pair) {
        Recovery& own = clusters[pair / k];
        if (const double both = shared[pair]; both > 0)
            own.jaccard =
                std::max(own.jaccard, both / (own.rows + double(run.last.counts[pair % k]) - both));
    }
    return clusters;
}

} // namespace

std::vector<double> stabilities(const Matrix& rows, std::span<const int> ks,
                                std::span<const std::vector<std::int32_t>> labellings,
                                const Options& options, const SampleEngineMaker& makeEngine,
                                Workers& workers, Monitor& monitor) {
    constexpr std::int64_t trials = 4;
    constexpr std::int64_t mostRows = 3000;
    // A few stray rows say nothing about K.
    constexpr std::int64_t leastRows = 10;
    const std::int64_t count = std::min(mostRows, rows.rows * 4 / 5);
    const auto isDefined = [&](int k) {
        return k >= 2 && k <= mostStableK && count >= leastRows * k;
    };

    std::vector<std::vector<std::int64_t>> chosen(trials, std::vector<std::int64_t>(count));
    std::vector<HostMatrix> parts(trials);
    for (std::int64_t trial = 0; trial < trials; ++trial) {
        const Shuffle order(rows.rows, options.seed + trial);
        for (std::int64_t place = 0; place < count; ++place)
            chosen[trial][place] = order[place];
        std::ranges::sort(chosen[trial]);
        parts[trial] = rows.copyRows(chosen[trial]);
    }

    std::vector<std::vector<Recovery>> found(ks.size() * trials);
    const auto tryOne = [&](std::int64_t item, const Worker& worker) {
        const int k = ks[item / trials];
        if (!isDefined(k))
            return;
        Monitor quiet(&monitor);
        const Run run = clusterAnew(
            *makeEngine(parts[item % trials]),
            {.k = k, .seed = options.seed, .history = false, .spherical = options.spherical},
            quiet);
        worker.throwIfCancelled();
        found[item] = recoveries(labellings[item / trials], chosen[item % trials], run);
    };
    workers.forEach({std::ssize(found), 1e7 * double(found.size()), &monitor, Phase::Scoring},
                    tryOne);

    std::vector<double> least(ks.size(), 1);
    for (std::size_t index = 0; index < ks.size(); ++index) {
        if (!isDefined(ks[index])) {
            least[index] = std::nan("");
            continue;
        }
        for (int cluster = 0; cluster < ks[index]; ++cluster) {
            Recovery sum;
            for (const std::vector<Recovery>& trial :
                 std::span(found).subspan(index * trials, trials))
                sum = {sum.jaccard + trial[cluster].jaccard, sum.rows + trial[cluster].rows};
            if (sum.rows >= leastRows * trials)
                least[index] = std::min(least[index], sum.jaccard / trials);
        }
    }
    return least;
}

} // namespace lloydscope
