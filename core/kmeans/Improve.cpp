#include "core/kmeans/Improve.h"

#include "core/kmeans/Descent.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"
#include "core/kmeans/Seeding.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

/// A row's second nearest centroid is looked for among so many around its own.
constexpr int mostNeighbours = 6;

/// Calls `work` for each of `count` items of `cost` values, on the engine's threads.
template <typename Work>
void forEach(Engine& engine, std::int64_t count, std::int64_t cost, const Monitor& monitor,
             const Work& work) {
    engine.workers().forEachRange(count, 1 + 500'000 / cost,
                                  [&](std::int64_t first, std::int64_t end) {
                                      monitor.throwIfCancelled();
                                      for (std::int64_t item = first; item < end; ++item)
                                          work(item);
                                  });
}

/// Each sampled row's weighted squared distance to its centroid.
std::vector<double> errorsOf(Engine& engine, const Matrix& sample,
                             std::span<const std::int32_t> labels, const Matrix& centroids,
                             const Monitor& monitor) {
    std::vector<double> all(sample.rows);
    forEach(engine, sample.rows, sample.columns + 4, monitor, [&](std::int64_t index) {
        all[index] =
            sample.weight(index) * squaredDistance(sample, index, centroids, labels[index]);
    });
    return all;
}

struct Usefulness {
    /// By how much the sample's inertia would rise if its rows went to the next centroids.
    double loss = 0;
    int nearest = 0;
};

/// One for each of at least two centroids.
std::vector<Usefulness> usefulness(Engine& engine, const Matrix& sample,
                                   std::span<const std::int32_t> labels, const Matrix& centroids,
                                   const Monitor& monitor) {
    const std::int64_t columns = sample.columns;
    const std::int64_t k = centroids.rows;

    const std::int64_t each = std::min<std::int64_t>(mostNeighbours, k - 1);
    std::vector<int> neighbours(k * each);
    forEach(engine, k, k * (columns + 4), monitor, [&](std::int64_t cluster) {
        std::vector<std::pair<double, int>> others;
        others.reserve(k);
        for (int other = 0; other < k; ++other) {
            if (other != cluster)
                others.emplace_back(squaredDistance(centroids, cluster, centroids, other), other);
        }
        std::ranges::partial_sort(others, others.begin() + each);
        for (std::int64_t rank = 0; rank < each; ++rank)
            neighbours[cluster * each + rank] = others[rank].second;
    });

    std::vector<double> losses(sample.rows);
    forEach(engine, sample.rows, each * (columns + 4), monitor, [&](std::int64_t index) {
        double second = std::numeric_limits<double>::max();
        for (const int other : std::span(neighbours).subspan(labels[index] * each, each))
            second = std::min(second, squaredDistance(sample, index, centroids, other));
        losses[index] = sample.weight(index) *
                        (second - squaredDistance(sample, index, centroids, labels[index]));
    });
    std::vector<Usefulness> all(k);
    for (std::int64_t cluster = 0; cluster < k; ++cluster)
        all[cluster].nearest = neighbours[cluster * each];
    for (std::int64_t index = 0; index < sample.rows; ++index)
        all[labels[index]].loss += losses[index];
    return all;
}

/// Seeding counts its streams from 0, and these stay clear of them.
constexpr std::uint64_t restartStream = 1ULL << 62;
constexpr std::uint64_t refineStream = restartStream + 1;

/// A smaller gain is taken, but counts as a failure.
constexpr double worthwhile = 1e-4;

RunPlan trialPlan(RunPlan plan, int k) {
    plan.k = k;
    plan.recordMoves = false;
    return plan;
}

/// Bernd Fritzke's breathing k-means: add some centroids where the error is largest, descend, take
/// as many away where they are missed least, and descend again. A breath that gains nothing makes
/// the next one shallower. Since breathing out mostly takes back what has just been added, the
/// search ends with swaps, in which the new centroid has to stay, and chance has a say in both
/// choices.
class Refiner {
public:
    Refiner(const Search& search, std::int64_t sampledRows, Monitor& monitor)
        : m_engine(search.engine),
          m_plan(search.plan),
          m_run(search.run),
          m_draws(search.bookmark.draws),
          m_quiet(&monitor),
          m_sample(m_engine, sampledRows) {}

    /// Returns centroids whose inertia is below the run's by more than the share `leastGain`, or
    /// none.
    HostMatrix breathe(int depth, bool isSwap, double leastGain = 0) {
        const int k = m_plan.k;
        std::vector<bool> stays(k + depth);
        Descent wide(m_engine, trialPlan(m_plan, k + depth), grown(depth, isSwap, stays), m_quiet);
        wide.run(std::min(m_run.options.maxIterations, 4), threshold(0.01));

        Descent narrow(m_engine, trialPlan(m_plan, k), shrunk(wide, isSwap, stays), m_quiet);
        // Most trials fail, so one goes on only while eight more rounds like its last would
        // let it catch up.
        for (int limit = 0; limit < m_run.options.maxIterations;) {
            const double before = limit > 0 ? narrow.inertia() : HUGE_VAL;
            limit += std::min(4, m_run.options.maxIterations - limit);
            if (narrow.run(limit, threshold(0)) == StopReason::Converged ||
                narrow.inertia() - 8 * (before - narrow.inertia()) > m_run.inertia())
                break;
        }
        return narrow.inertia() < m_run.inertia() * (1 - leastGain) ? narrow.centroids()
                                                                    : HostMatrix();
    }

private:
    std::int64_t threshold(double leastTolerance) const {
        return stopThreshold(std::max(m_run.options.tolerance, leastTolerance), m_engine.rows());
    }

    /// Uniform on (0, 1].
    double random() {
        return double(1 + (randomBits(m_run.options.seed, refineStream, m_draws++) >> 11)) *
               0x1p-53;
    }

    /// The clusters by rising score.
    static std::vector<int> ranked(const std::vector<double>& scores) {
        std::vector<int> order(scores.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](int cluster) { return scores[cluster]; });
        return order;
    }

    HostMatrix grown(int depth, bool isSwap, std::vector<bool>& stays) {
        HostMatrix centroids = m_run.last.centroids;
        const std::vector<std::int32_t> labels = m_sample.ownLabels(m_run.last.labels);
        const std::vector<double> errors =
            errorsOf(m_engine, m_sample.values, labels, centroids, m_quiet);
        // Each cluster draws one of its rows, by their errors, to be split toward.
        std::vector<double> totals(m_plan.k);
        std::vector<std::int64_t> drawn(m_plan.k);
        for (std::int64_t index = 0; index < m_sample.size(); ++index) {
            const double total = totals[labels[index]] += errors[index];
            if (random() * total <= errors[index])
                drawn[labels[index]] = index;
        }
        for (double& total : totals)
            total /= isSwap ? -random() : -1;
        const std::vector<int> order = ranked(totals);
        centroids.resize(m_plan.k + depth);
        for (int added = 0; added < depth; ++added) {
            const int parent = order[added];
            stays[parent] = stays[m_plan.k + added] = isSwap;
            for (int column = 0; column < centroids.columns(); ++column) {
                const double from = centroids.at(parent, column);
                const double to = m_sample.values.at(drawn[parent], column);
                centroids.set(m_plan.k + added, column, from + (isSwap ? 1 : 0.5) * (to - from));
            }
        }
        return centroids;
    }

    /// The added centroids take the numbers of those that go, so the others keep theirs.
    HostMatrix shrunk(const Descent& wide, bool isSwap, std::vector<bool> stays) {
        HostMatrix centroids = wide.centroids();
        const int k = m_plan.k;
        const std::vector<Usefulness> uses =
            usefulness(m_engine, m_sample.values, m_sample.ownLabels(wide.partition().labels()),
                       centroids, m_quiet);
        std::vector<double> losses;
        losses.reserve(uses.size());
        for (const Usefulness& use : uses)
            losses.push_back(use.loss * (isSwap ? random() : 1));

        // Two centroids side by side both seem useless, so one that goes makes its nearest stay.
        // There are no more to go than K, so enough are left to choose from.
        std::vector<bool> goes(uses.size());
        std::int64_t surplus = std::ssize(uses) - k;
        for (const int cluster : ranked(losses)) {
            if (surplus == 0 || stays[cluster])
                continue;
            goes[cluster] = stays[uses[cluster].nearest] = true;
            --surplus;
        }
        for (int gap = 0, added = k; gap < k; ++gap) {
            if (!goes[gap])
                continue;
            while (goes[added])
                ++added;
            centroids.setRows(gap, centroids.slice(added++, 1));
        }
        centroids.resize(k);
        return centroids;
    }

    Engine& m_engine;
    const RunPlan& m_plan;
    const Run& m_run;
    std::int64_t& m_draws;
    Monitor m_quiet;
    RowSample m_sample;
};

} // namespace

std::int64_t refiningRows(int k) {
    return std::max<std::int64_t>(32'768, 32LL * k);
}

void repair(const Search& search, Monitor& monitor) {
    const auto& [engine, plan, run, recorder, at] = search;
    // A trial costs about as much as ten iterations and a look at all pairs of centroids.
    const double cost =
        (10.0 * double(engine.rows()) + 8.0 * plan.k) * (plan.k + 8) * (engine.columns() + 8);
    const auto trials = std::int64_t(std::min(96.0, 0x1p32 / cost));
    constexpr std::int64_t patience = 16;
    const auto goesOn = [&] {
        return search.bookmark.repairs < trials && search.bookmark.repairFailures < patience &&
               search.run.inertia() > 0 &&
               search.run.iterations() < search.run.options.maxIterations;
    };
    if (plan.k == 1 || plan.k == engine.rows() || !goesOn())
        return;
    // Nobody has asked for a repair, so its sample must be small beside any memory limit.
    const std::int64_t affordable = std::max((1 << 20) / engine.columns(), 32 * plan.k);
    Refiner refiner(search, std::min(refiningRows(plan.k), affordable), monitor);
    for (; goesOn(); ++at.repairs) {
        recorder.saveIfDue(at);
        monitor.report(Phase::Improving, double(at.repairs) / double(trials));
        // A swap that gains less has found the same clusters under other numbers.
        HostMatrix better = refiner.breathe(1, true, worthwhile);
        const bool fails = better.empty();
        if (!fails)
            recorder.adopt(std::move(better), run.options.maxIterations - run.iterations());
        at.repairFailures = fails ? at.repairFailures + 1 : 0;
    }
}

void restart(const Search& search, Monitor& monitor) {
    const auto& [engine, plan, run, recorder, at] = search;
    Options options = run.options;
    if (options.init == Init::First || options.init == Init::Given)
        options.init = distantSeeding(options.k);
    Monitor quiet(&monitor);
    for (; at.starts < options.restarts; ++at.starts) {
        recorder.saveIfDue(at);
        monitor.report(Phase::Improving, double(at.starts) / options.restarts);
        options.seed = randomBits(run.options.seed, restartStream, at.starts);
        Descent trial(engine, trialPlan(plan, plan.k), chooseSeeds(engine, options, quiet), quiet);
        trial.run(options.maxIterations, stopThreshold(options.tolerance, engine.rows()));
        if (trial.inertia() < run.inertia())
            recorder.adopt(trial.centroids(), options.maxIterations);
    }
}

void refine(const Search& search, Monitor& monitor) {
    const int k = search.plan.k;
    const std::int64_t rows = search.engine.rows();
    if (k == 1 || k == rows)
        return;
    const Run& run = search.run;
    Bookmark& at = search.bookmark;
    Refiner refiner(search, refiningRows(k), monitor);
    const auto gains = [&](std::int64_t depth, bool isSwap) {
        search.recorder.saveIfDue(at);
        const double before = run.inertia();
        if (HostMatrix better = refiner.breathe(int(depth), isSwap); !better.empty())
            search.recorder.adopt(std::move(better), run.options.maxIterations);
        return run.inertia() < before * (1 - worthwhile);
    };
    const auto deepest = std::min<std::int64_t>({std::max(5, k / 10), k, rows - k});
    if (at.depth < 0 || at.depth > deepest)
        at.depth = deepest;
    while (at.depth > 0 && run.inertia() > 0) {
        monitor.report(Phase::Improving, 0.5 - 0.5 * double(at.depth) / double(deepest));
        if (!gains(at.depth, false))
            at.depth = at.depth * 3 / 4;
    }
    // Where a swap has helped, others are likelier to.
    while (at.failures < at.patience && run.inertia() > 0) {
        monitor.report(Phase::Improving, 0.5 + 0.5 * double(at.failures) / double(at.patience));
        if (gains(1, true)) {
            at.failures = 0;
            at.patience = std::min<std::int64_t>(at.patience + 20, 64);
        } else {
            ++at.failures;
        }
    }
}

} // namespace lloydscope
