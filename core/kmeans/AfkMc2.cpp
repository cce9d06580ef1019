// AFK-MC2, of Bachem, Lucic, Hassani and Krause (2016), stands in for k-means++'s draw with a short
// Markov chain, and so needs no pass over the rows. Its proposals are drawn half by squared
// distance to the first seed and half evenly.
//
// One chain is too little work for an engine, so a round runs many against the same seeds. Their
// picks then join one by one, each with the probability (squared distance now) / (squared distance
// when the round began). That is rejection sampling: it corrects for the seeds the chain never saw.
#include "core/kmeans/AfkMc2.h"

#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/Random.h"

#include <algorithm>

namespace lloydscope {
namespace {

constexpr int chainLength = 200;
constexpr int mostChains = 128;

/// Uniform on [0, 1).
double randomShare(std::uint64_t seed, std::uint64_t stream, std::uint64_t index) {
    return double(randomBits(seed, stream, index) >> 11) * 0x1p-53;
}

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
bool isWithin(const float* a, const float* b, std::size_t columns, double limit) {
    double sum = 0;
    for (std::size_t column = 0; column < columns && sum < limit; ++column) {
        const double difference = double(a[column]) - b[column];
        sum += difference * difference;
    }
    return sum < limit;
}

} // namespace

void extendByAfkMc2(Engine& engine, std::vector<float>& seeds, int k, std::uint64_t seed,
                    const Weighing& weighing, Monitor& monitor) {
    const std::size_t columns = engine.columns();
    const std::uint64_t evenWeight = weighing.total / engine.rows() + 1;
    const std::uint64_t total = weighing.total + evenWeight * engine.rows();
    engine.beginProposals({seeds, weighing.scale, evenWeight, k, mostChains * chainLength},
                          monitor);

    std::vector<std::uint64_t> offsets;
    std::uint64_t firstChain = 1;
    for (int count = 1; count < k; count = int(seeds.size() / columns)) {
        // The work of a round grows with the seeds so far.
        monitor.report(Phase::Seeding, double(count) / k * count / k);
        const int chains = std::min({(count + 1) / 2, mostChains, k - count});
        offsets.clear();
        for (int chain = 0; chain < chains; ++chain) {
            for (int step = 0; step < chainLength; ++step)
                offsets.push_back(randomBelow(total, seed, firstChain + chain, step));
        }
        const std::vector<Proposal> proposals = engine.propose(offsets, seeds, monitor);

        std::vector<std::int64_t> rows;
        std::vector<double> limits;
        for (std::size_t chain = 0; chain < std::size_t(chains); ++chain, ++firstChain) {
            const Proposal& pick = walk(std::span(proposals).subspan(chain * chainLength),
                                        weightsOrNull(engine.weights()), seed, firstChain);
            rows.push_back(pick.row);
            limits.push_back(pick.distance * (1 - randomShare(seed, firstChain, chainLength)));
        }
        const std::vector<float> picks = engine.copyRows(rows);
        for (int chain = 0; chain < chains; ++chain) {
            const float* pick = &picks[chain * columns];
            std::size_t joined = count * columns;
            while (joined < seeds.size() && !isWithin(pick, &seeds[joined], columns, limits[chain]))
                joined += columns;
            if (joined == seeds.size())
                seeds.insert(seeds.end(), pick, pick + columns);
        }
    }
}

} // namespace lloydscope
