#include "core/kmeans/Balance.h"

#include "core/kmeans/Descent.h"
#include "core/kmeans/Random.h"
#include "core/kmeans/Seeding.h"
#include "core/kmeans/SquaredDistance.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lloydscope {
namespace {

/// An iteration of all groups costs about this / K of a full one.
constexpr int centroidsOfAGroup = 4096;

Descent descend(Engine& engine, const Options& options, Monitor& monitor) {
    constexpr int iterations = 5;
    const RunPlan plan = planRun(options, engine.survey(monitor));
    Descent descent(engine, plan, chooseSeeds(engine, options, monitor), monitor);
    descent.balanceBefore(iterations);
    descent.run(iterations, -1);
    return descent;
}

/// Puts two centroids on either side of where `stays` is, so that they share its rows about evenly.
void split(std::span<float> stays, std::span<float> comes, double meanError) {
    // Much nearer than an eighth of a typical radius, half precision could not tell them apart.
    // Much farther, they would lose rows to their neighbours.
    const double apart = squaredDistance(stays.data(), comes.data(), int(stays.size()));
    const double share = (apart > meanError ? std::sqrt(meanError / apart) : 1) / 8;
    constexpr double largest = std::numeric_limits<float>::max();
    for (std::size_t column = 0; column < stays.size(); ++column) {
        const double mean = stays[column];
        const double step = (comes[column] - mean) * share;
        comes[column] = float(mean + step);
        stays[column] = float(std::clamp(mean - step, -largest, largest));
    }
}

} // namespace

void rebalance(std::span<float> centroids, std::span<const std::int64_t> counts, double meanError) {
    const std::size_t columns = centroids.size() / counts.size();
    std::vector<std::pair<std::int64_t, std::size_t>> bySize(counts.size());
    for (std::size_t cluster = 0; cluster < counts.size(); ++cluster)
        bySize[cluster] = {counts[cluster], cluster};
    std::ranges::sort(bySize);
    for (std::size_t rank = 0; 2 * rank + 1 < bySize.size(); ++rank) {
        const auto [fewRows, small] = bySize[rank];
        const auto [manyRows, large] = bySize[bySize.size() - 1 - rank];
        if (manyRows < 2 || manyRows < 3 * fewRows)
            break;
        split(centroids.subspan(large * columns, columns),
              centroids.subspan(small * columns, columns), std::max(meanError, 0.0));
    }
}

int balancedIterations(const Options& options) {
    const bool hasGroups = options.k > centroidsOfAGroup && options.init != Init::Given;
    return std::min(options.maxIterations, hasGroups ? 3 : 20);
}

std::vector<float> balancedSeeds(Engine& engine, const Options& options, Monitor& monitor) {
    if (options.k <= centroidsOfAGroup)
        return chooseSeeds(engine, options, monitor);
    Monitor quiet(&monitor);
    Options part = options;
    part.history = false;
    part.init = options.init == Init::Auto ? Init::Random : options.init;
    part.k = (options.k - 1) / centroidsOfAGroup + 1;
    monitor.report(Phase::Seeding, 0);
    descend(engine, part, quiet);
    std::vector<std::vector<std::int64_t>> groups(part.k);
    const std::span weights = engine.weights();
    for (std::int64_t row = 0; const std::int32_t label : engine.labels()) {
        if (weights.empty() || weights[row] > 0)
            groups[label].push_back(row);
        ++row;
    }
    const std::int64_t grouped = engine.rows() - std::ranges::count(weights, 0.0F);

    // Rounding the running total gives K in all, and no group more centroids than rows.
    std::vector<int> ks;
    std::int64_t rowsSoFar = 0;
    int dealt = 0;
    for (std::vector<std::int64_t>& rows : groups) {
        rowsSoFar += std::ssize(rows);
        const int k = int(__int128(rowsSoFar) * options.k / grouped) - dealt;
        dealt += k;
        if (k > 0)
            ks.push_back(k);
        else
            rows.clear();
    }
    std::erase_if(groups, std::ranges::empty);

    std::vector<float> seeds;
    seeds.reserve(std::size_t(options.k) * engine.columns());
    engine.forEachPart(groups, [&](std::size_t index, Engine& group) {
        monitor.report(Phase::Seeding, double(index) / double(groups.size()));
        part.k = ks[index];
        part.seed = mixBits(part.seed);
        const Descent descent = descend(group, part, quiet);
        seeds.insert(seeds.end(), descent.centroids().begin(), descent.centroids().end());
    });
    return seeds;
}

} // namespace lloydscope
