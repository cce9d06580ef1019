#include "core/kmeans/Seeding.h"

#include "core/data/Error.h"
#include "core/kmeans/AfkMc2.h"
#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace lloydscope {
namespace {

/// k-means++ reads all rows for each seed, so Init::Auto takes it only up to here.
constexpr int mostGreedySeeds = 1024;

std::vector<float> firstRows(Engine& engine, int k) {
    const std::span weights = engine.weights();
    std::vector<std::int64_t> rows;
    for (std::int64_t row = 0; std::ssize(rows) < k; ++row) {
        if (weights.empty() || weights[row] > 0)
            rows.push_back(row);
    }
    return engine.copyRows(rows);
}

/// Priority sampling: the K rows with the most weight over a uniform random number.
std::vector<float> heavyRows(Engine& engine, int k, std::uint64_t seed, Monitor& monitor) {
    std::vector<FarRow> best;
    for (std::int64_t row = 0; const float weight : engine.weights()) {
        monitor.throwIfCancelled();
        best.push_back({row, weight / double(1 + (randomBits(seed, 0, row) >> 11))});
        if (++row == engine.rows() || std::ssize(best) / 2 > k)
            keepFarthest(best, k);
    }
    std::vector<std::int64_t> rows(k);
    std::ranges::transform(best, rows.begin(), &FarRow::row);
    return engine.copyRows(rows);
}

/// The first K places of a Fisher-Yates shuffle, storing only the places it disturbs.
std::vector<float> randomRows(Engine& engine, int k, std::uint64_t seed, Monitor& monitor) {
    std::unordered_map<std::int64_t, std::int64_t> displaced;
    const auto at = [&](std::int64_t place) -> std::int64_t& {
        return displaced.try_emplace(place, place).first->second;
    };
    std::vector<std::int64_t> rows(k);
    for (int place = 0; place < k; ++place) {
        monitor.throwIfCancelled();
        const auto other = place + std::int64_t(randomBelow(engine.rows() - place, seed, place, 0));
        std::swap(at(place), at(other));
        rows[place] = at(place);
    }
    return engine.copyRows(rows);
}

/// The bits that one row's weight may take, so that the total stays below 2^62.
int weightBits(const Engine& engine) {
    return 62 - int(std::bit_width(std::uint64_t(engine.rows())));
}

/// A row drawn in proportion to its weight.
std::int64_t drawFirstRow(const Engine& engine, std::uint64_t seed) {
    const std::span weights = engine.weights();
    if (weights.empty())
        return std::int64_t(randomBelow(engine.rows(), seed, 0, 0));
    const double scale =
        std::ldexp(1.0, weightBits(engine) - 1 - std::ilogb(std::ranges::max(weights)));
    std::uint64_t total = 0;
    for (const float weight : weights)
        total += seedWeight(weight, scale);
    std::int64_t row = 0;
    for (std::uint64_t offset = randomBelow(total, seed, 0, 0);
         seedWeight(weights[row], scale) <= offset; ++row)
        offset -= seedWeight(weights[row], scale);
    return row;
}

/// Scales the weights so that the largest fills its bits. Their total is 0 only if every row lies
/// on a seed.
Weighing weighRows(Engine& engine) {
    const double largest = engine.largestSeedDistance();
    if (largest == 0)
        return {};
    const double scale = std::ldexp(1.0, weightBits(engine) - 1 - std::ilogb(largest));
    return {scale, engine.weighRows(scale)};
}

/// Arthur and Vassilvitskii's k-means++, keeping the best of 2 + ln K draws for each seed.
void extendGreedily(Engine& engine, std::vector<float>& seeds, int k, std::uint64_t seed,
                    Monitor& monitor) {
    const std::int64_t columns = engine.columns();
    std::vector<std::uint64_t> offsets(std::min(Engine::maxCandidates, 2 + int(std::log(k))));
    std::uint64_t total = 0;
    for (int pick = 1; pick < k; ++pick) {
        monitor.report(Phase::Seeding, double(pick) / k);
        // Once the far rows have become seeds, the others need their digits back.
        if (total >> weightBits(engine) == 0)
            total = weighRows(engine).total;
        if (total == 0)
            break;
        for (std::size_t draw = 0; draw < offsets.size(); ++draw)
            offsets[draw] = randomBelow(total, seed, pick, draw);
        const auto [candidates, gains] = engine.drawAndTry(offsets, monitor);
        const auto best = std::ranges::max_element(gains) - gains.begin();
        engine.acceptCandidate(int(best), monitor);
        total -= gains[best];
        seeds.insert(seeds.end(), candidates.begin() + best * columns,
                     candidates.begin() + (best + 1) * columns);
    }
}

/// Takes a random row, then others that lie far from the seeds so far.
std::vector<float> distantRows(Engine& engine, const Options& options, Monitor& monitor) {
    const int k = options.k;
    const std::int64_t firstRow = drawFirstRow(engine, options.seed);
    std::vector<float> seeds = engine.copyRows({&firstRow, 1});
    if (k == 1)
        return seeds;
    engine.beginSeeding(seeds, monitor);
    if (seedsGreedily(options))
        extendGreedily(engine, seeds, k, options.seed, monitor);
    else if (const Weighing weighing = weighRows(engine); weighing.total > 0)
        extendByAfkMc2(engine, seeds, k, options.seed, weighing, monitor);
    // With fewer than K distinct rows, the other seeds repeat these and their clusters stay empty.
    for (std::size_t index = 0; std::ssize(seeds) < std::int64_t(k) * engine.columns(); ++index)
        seeds.push_back(seeds[index]);
    return seeds;
}

} // namespace

bool seedsGreedily(const Options& options) {
    return options.init == Init::KMeansPlusPlus ||
           (options.init == Init::Auto && options.k <= mostGreedySeeds);
}

std::vector<float> chooseSeeds(Engine& engine, const Options& options, Monitor& monitor) {
    monitor.report(Phase::Seeding, 0);
    switch (options.init) {
    case Init::First:
        return firstRows(engine, options.k);
    case Init::Random:
        return (engine.weights().empty() ? randomRows : heavyRows)(engine, options.k, options.seed,
                                                                   monitor);
    case Init::Auto:
    case Init::KMeansPlusPlus:
    case Init::AfkMc2:
        return distantRows(engine, options, monitor);
    case Init::Given:
        break;
    }
    throw Error("The seeding is 'given', but no centroids were given. Choose another seeding.");
}

} // namespace lloydscope
