#include "core/kmeans/Seeding.h"

#include "core/base/Error.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/FastStart.h"
#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace lloydscope {
namespace {

/// The scale of seedWeight at which the rows were last weighed, and their total weight.
struct Weighing {
    double scale = 0;
    std::uint64_t total = 0;
};

// AFK-MC2, of Bachem, Lucic, Hassani and Krause (2016), stands in for k-means++'s draw with a short
// Markov chain, and so needs no pass over the rows. Its proposals are drawn half by squared
// distance to the first seed and half evenly.
//
// One chain is too little work for an engine, so a round runs many against the same seeds. Their
// picks then join one by one, each with the probability (squared distance now) / (squared distance
// when the round began). That is rejection sampling: it corrects for the seeds the chain never saw.

constexpr int chainLength = 200;
constexpr int mostChains = 128;

/// Where a Metropolis-Hastings walk over the proposals ends.
const Proposal& walk(std::span<const Proposal> proposals, const float* weights, std::uint64_t seed,
                     std::uint64_t chain) {
    const auto worth = [&](const Proposal& proposal) {
        return weighted(proposal.distance, weights, proposal.row);
    };
    const Proposal* at = proposals.data();
    for (int step = 1; step < chainLength; ++step) {
        const Proposal& next = proposals[step];
        const double share = randomShare(seed, chain, chainLength + step);
        if (worth(next) * double(at->weight) > share * worth(*at) * double(next.weight) ||
            (weights != nullptr && weights[at->row] == 0))
            at = &next;
    }
    return *at;
}

/// Whether the squared distance is below `limit`. Most pairs pass it within a few columns.
template <Real T>
bool isWithin(const T* a, const T* b, int columns, double limit) {
    double sum = 0;
    for (int column = 0; column < columns && sum < limit; ++column) {
        const double difference = double(a[column]) - b[column];
        sum += difference * difference;
    }
    return sum < limit;
}

/// Extends `seeds`, which holds the first, to K. `weighing` must have a total above 0.
void extendByAfkMc2(Engine& engine, SeedDistances& distances, HostMatrix& seeds, int k,
                    std::uint64_t seed, const Weighing& weighing, Monitor& monitor) {
    const std::uint64_t evenWeight = weighing.total / engine.rows() + 1;
    const std::uint64_t total = weighing.total + evenWeight * engine.rows();
    const Proposer propose = distances.beginProposals(
        {seeds, weighing.scale, evenWeight, k, mostChains * chainLength}, monitor);

    std::vector<std::uint64_t> offsets;
    std::uint64_t firstChain = 1;
    for (int count = 1; count < k; count = int(seeds.rows())) {
        // The work of a round grows with the seeds so far.
        monitor.report(Phase::Seeding, double(count) / k * count / k);
        const int chains = std::min({(count + 1) / 2, mostChains, k - count});
        offsets.clear();
        for (int chain = 0; chain < chains; ++chain) {
            for (int step = 0; step < chainLength; ++step)
                offsets.push_back(randomBelow(total, seed, firstChain + chain, step));
        }
        const std::vector<Proposal> proposals = propose(offsets, seeds, monitor);

        std::vector<std::int64_t> rows;
        std::vector<double> limits;
        for (std::size_t chain = 0; chain < std::size_t(chains); ++chain, ++firstChain) {
            const Proposal& pick = walk(std::span(proposals).subspan(chain * chainLength),
                                        weightsOrNull(engine.weights()), seed, firstChain);
            rows.push_back(pick.row);
            limits.push_back(pick.distance * (1 - randomShare(seed, firstChain, chainLength)));
        }
        const HostMatrix picks = engine.copyRows(rows);
        for (int chain = 0; chain < chains; ++chain) {
            const auto isNear = [&](std::int64_t joined) {
                return withPointType(picks.type(), [&]<typename T>(T) {
                    return isWithin<T>(picks.row<T>(chain), seeds.row<T>(joined), picks.columns(),
                                       limits[chain]);
                });
            };
            std::int64_t joined = count;
            while (joined < seeds.rows() && !isNear(joined))
                ++joined;
            if (joined == seeds.rows())
                seeds.append(picks.slice(chain, 1));
        }
    }
}

HostMatrix firstRows(Engine& engine, int k) {
    const std::span weights = engine.weights();
    std::vector<std::int64_t> rows;
    for (std::int64_t row = 0; std::ssize(rows) < k; ++row) {
        if (weights.empty() || weights[row] > 0)
            rows.push_back(row);
    }
    return engine.copyRows(rows);
}

/// Priority sampling: the K rows with the most weight over a uniform random number.
HostMatrix heavyRows(Engine& engine, int k, std::uint64_t seed, Monitor& monitor) {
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
HostMatrix randomRows(Engine& engine, int k, std::uint64_t seed, Monitor& monitor) {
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
Weighing weighRows(const Engine& engine, SeedDistances& distances) {
    const double largest = distances.largest(Weights::Applied);
    if (largest == 0)
        return {};
    const double scale = std::ldexp(1.0, weightBits(engine) - 1 - std::ilogb(largest));
    return {scale, distances.weighRows(scale)};
}

/// Arthur and Vassilvitskii's k-means++, keeping the best of 2 + ln K draws for each seed.
void extendGreedily(const Engine& engine, SeedDistances& distances, HostMatrix& seeds, int k,
                    std::uint64_t seed, Monitor& monitor) {
    std::vector<std::uint64_t> offsets(
        std::min(SeedDistances::maxCandidates, 2 + int(std::log(k))));
    std::uint64_t total = 0;
    for (int pick = 1; pick < k; ++pick) {
        monitor.report(Phase::Seeding, double(pick) / k);
        // Once the far rows have become seeds, the others need their digits back.
        if (total >> weightBits(engine) == 0)
            total = weighRows(engine, distances).total;
        if (total == 0)
            break;
        for (std::size_t draw = 0; draw < offsets.size(); ++draw)
            offsets[draw] = randomBelow(total, seed, pick, draw);
        const auto [candidates, gains] = distances.drawAndTry(offsets, monitor);
        const auto best = std::ranges::max_element(gains) - gains.begin();
        distances.acceptCandidate(int(best), monitor);
        total -= gains[best];
        seeds.append(candidates.slice(best, 1));
    }
}

/// Takes a random row, then others that lie far from the seeds so far.
HostMatrix distantRows(Engine& engine, const Options& options, Monitor& monitor) {
    const int k = options.k;
    const std::int64_t firstRow = drawFirstRow(engine, options.seed);
    HostMatrix seeds = engine.copyRows({&firstRow, 1});
    if (k == 1)
        return seeds;
    SeedDistances& distances = engine.beginSeeding(seeds, monitor);
    if (options.init == Init::KMeansPlusPlus)
        extendGreedily(engine, distances, seeds, k, options.seed, monitor);
    else if (const Weighing weighing = weighRows(engine, distances); weighing.total > 0)
        extendByAfkMc2(engine, distances, seeds, k, options.seed, weighing, monitor);
    // With fewer than K distinct rows, the other seeds repeat these and their clusters stay empty.
    const std::int64_t distinct = seeds.rows();
    seeds.resize(k);
    for (std::int64_t index = distinct; index < k; ++index)
        seeds.setRows(index, seeds.slice(index - distinct, 1));
    return seeds;
}

} // namespace

Init distantSeeding(int k) {
    return k <= 1024 ? Init::KMeansPlusPlus : Init::AfkMc2;
}

HostMatrix chooseSeeds(Engine& engine, const Options& options, Monitor& monitor) {
    monitor.report(Phase::Seeding, 0);
    switch (options.init) {
    case Init::First:
        return firstRows(engine, options.k);
    case Init::Random:
        return (engine.weights().empty() ? randomRows : heavyRows)(engine, options.k, options.seed,
                                                                   monitor);
    case Init::Auto:
        return startFast(engine, options, monitor).centroids;
    case Init::KMeansPlusPlus:
    case Init::AfkMc2:
        return distantRows(engine, options, monitor);
    case Init::Given:
        break;
    }
    throw Error("The seeding is 'given', but no centroids were given. Choose another seeding.");
}

} // namespace lloydscope
