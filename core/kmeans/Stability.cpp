#include "core/kmeans/Stability.h"

#include "core/kmeans/Distance.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// A few stray rows say nothing about K.
constexpr std::int64_t leastTellingRows = 10;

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

/// `means` has a row for each cluster.
bool hasValley(const Matrix& rows, std::span<const std::int32_t> labels, const Matrix& means,
               int one, int other) {
    // The means are at 0 and 1, and these count the rows within a fifth of 0, 1/2 and 1.
    std::array<double, 3> near{};
    const double* from = means.row<double>(one);
    const double* to = means.row<double>(other);
    const double length = squaredDistance(from, to, rows.columns);
    RowReader<double> reader(rows);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
        if (labels[row] != one && labels[row] != other)
            continue;
        const double* values = reader[row];
        double along = 0;
        for (int column = 0; column < rows.columns; ++column)
            along += (values[column] - from[column]) * (to[column] - from[column]);
        for (int place = 0; place < 3; ++place)
            near[place] += std::abs(along / length - place / 2.0) < 0.2 ? rows.weight(row) : 0;
    }
    return near[1] == 0 || near[1] < std::min(near[0], near[2]);
}

} // namespace

double separation(const Matrix& rows, std::span<const std::int32_t> labels, int k) {
    if (k > mostStableK)
        return std::nan("");
    const std::int64_t columns = rows.columns;
    std::vector<double> values(k * columns);
    std::vector<double> weights(k);
    std::vector<std::int64_t> counts(k);
    RowReader<double> reader(rows);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
        const double* own = reader[row];
        for (std::int64_t column = 0; column < columns; ++column)
            values[labels[row] * columns + column] += rows.weight(row) * own[column];
        weights[labels[row]] += rows.weight(row);
        ++counts[labels[row]];
    }
    std::vector<int> telling;
    for (int cluster = 0; cluster < k; ++cluster) {
        for (std::int64_t column = 0; column < columns; ++column)
            values[cluster * columns + column] /= weights[cluster];
        if (counts[cluster] >= leastTellingRows)
            telling.push_back(cluster);
    }
    if (telling.size() < 2)
        return std::nan("");
    const Matrix means(values.data(), k, rows.columns);
    const auto isParted = [&](int own) {
        const int nearest = std::ranges::min(telling, {}, [&](int other) {
            return other == own ? HUGE_VAL : squaredDistance(means, own, means, other);
        });
        return hasValley(rows, labels, means, own, nearest);
    };
    return double(std::ranges::count_if(telling, isParted)) / double(telling.size());
}

std::vector<double> stabilities(const Matrix& rows, std::span<const int> ks,
                                std::span<const std::vector<std::int32_t>> labellings,
                                const Options& options, const SampleEngineMaker& makeEngine,
                                Workers& workers, Monitor& monitor) {
    constexpr std::int64_t trials = 4;
    constexpr std::int64_t mostRows = 3000;
    const std::int64_t count = std::min(mostRows, rows.rows * 4 / 5);
    const auto isDefined = [&](int k) {
        return k >= 2 && k <= mostStableK && count >= leastTellingRows * k;
    };

    std::vector<std::vector<std::int64_t>> chosen(trials, std::vector<std::int64_t>(count));
    std::vector<HostMatrix> parts(trials);
    for (std::int64_t trial = 0; trial < trials; ++trial) {
        const Shuffle order(rows.rows, options.seed + trial);
        for (std::int64_t place = 0; place < count; ++place)
            chosen[trial][place] = order[place];
        std::ranges::sort(chosen[trial]);
        parts[trial] = rows.copyRows(chosen[trial]);
        std::vector<float> weights(rows.weights != nullptr ? count : 0);
        for (std::size_t place = 0; place < weights.size(); ++place)
            weights[place] = rows.weight(chosen[trial][place]);
        parts[trial].setWeights(std::move(weights));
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
            if (sum.rows >= leastTellingRows * trials)
                least[index] = std::min(least[index], sum.jaccard / trials);
        }
    }
    return least;
}

} // namespace lloydscope
