#include "core/kmeans/Improve.h"

#include "core/kmeans/Descent.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"
#include "core/kmeans/Seeding.h"
#include "core/kmeans/Worth.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

/// Seeding counts its streams from 0, and these stay clear of them.
constexpr std::uint64_t restartStream = 1ULL << 62;
constexpr std::uint64_t refineStream = restartStream + 1;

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
    Refiner(const Search& search, Monitor& monitor)
        : m_engine(search.engine),
          m_plan(search.plan),
          m_run(search.run),
          m_draws(search.bookmark.draws),
          m_quiet(&monitor),
          m_columns(m_engine.columns()),
          m_sample(m_engine, refiningRows(m_plan.k)) {}

    /// Returns centroids with less inertia than the run's, or none.
    std::vector<float> breathe(int depth, bool isSwap) {
        const int k = m_plan.k;
        std::vector<bool> stays(k + depth);
        Descent wide(m_engine, trialPlan(m_plan, k + depth), grown(depth, isSwap, stays), m_quiet);
        wide.run(std::min(m_run.options.maxIterations, 4), threshold(0.01));

        Descent narrow(m_engine, trialPlan(m_plan, k), shrunk(wide.centroids(), isSwap, stays),
                       m_quiet);
        // Most trials fail, so one goes on only while eight more rounds like its last would
        // let it catch up.
        for (int limit = 0; limit < m_run.options.maxIterations;) {
            const double before = limit > 0 ? narrow.inertia() : HUGE_VAL;
            limit += std::min(4, m_run.options.maxIterations - limit);
            if (narrow.run(limit, threshold(0)) == StopReason::Converged ||
                narrow.inertia() - 8 * (before - narrow.inertia()) > m_run.inertia())
                break;
        }
        return narrow.inertia() < m_run.inertia() ? narrow.centroids() : std::vector<float>();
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

    std::vector<float> grown(int depth, bool isSwap, std::vector<bool>& stays) {
        std::vector<float> centroids = m_run.last.centroids;
        const std::vector<std::int32_t> labels = m_sample.ownLabels(m_run.last.labels);
        const std::vector<double> errors =
            worth::errors(m_engine, m_sample, labels, centroids, m_quiet);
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
        for (int added = 0; added < depth; ++added) {
            const int parent = order[added];
            stays[parent] = stays[m_plan.k + added] = isSwap;
            for (std::int64_t column = 0; column < m_columns; ++column) {
                const double from = centroids[parent * m_columns + column];
                centroids.push_back(
                    float(from + (isSwap ? 1 : 0.5) * (m_sample.at(drawn[parent])[column] - from)));
            }
        }
        return centroids;
    }

    /// The added centroids take the numbers of those that go, so the others keep theirs.
    std::vector<float> shrunk(std::vector<float> centroids, bool isSwap, std::vector<bool> stays) {
        const int k = m_plan.k;
        const std::vector<worth::Usefulness> uses = worth::usefulness(
            m_engine, m_sample, m_sample.ownLabels(m_engine.labels()), centroids, m_quiet);
        std::vector<double> losses;
        losses.reserve(uses.size());
        for (const worth::Usefulness& use : uses)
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
            std::copy_n(&centroids[added++ * m_columns], m_columns, &centroids[gap * m_columns]);
        }
        centroids.resize(k * m_columns);
        return centroids;
    }

    Engine& m_engine;
    const RunPlan& m_plan;
    const Run& m_run;
    std::int64_t& m_draws;
    Monitor m_quiet;
    std::int64_t m_columns;
    RowsAtHand m_sample;
};

} // namespace

std::int64_t refiningRows(int k) {
    return std::max<std::int64_t>(32'768, 32LL * k);
}

void restart(const Search& search, Monitor& monitor) {
    const auto& [engine, plan, run, chronicle, at] = search;
    Options options = run.options;
    if (options.init == Init::First || options.init == Init::Given)
        options.init = Init::Auto;
    Monitor quiet(&monitor);
    for (; at.starts < options.restarts; ++at.starts) {
        chronicle.pause(at);
        monitor.report(Phase::Improving, double(at.starts) / options.restarts);
        options.seed = randomBits(run.options.seed, restartStream, at.starts);
        Descent trial(engine, trialPlan(plan, plan.k), chooseSeeds(engine, options, quiet), quiet);
        trial.run(options.maxIterations, stopThreshold(options.tolerance, engine.rows()));
        if (trial.inertia() < run.inertia())
            chronicle.adopt(trial.centroids());
    }
}

void refine(const Search& search, Monitor& monitor) {
    const int k = search.plan.k;
    const std::int64_t rows = search.engine.rows();
    if (k == 1 || k == rows)
        return;
    // A smaller gain is taken, but counts as a failure.
    constexpr double worthwhile = 1e-4;
    const Run& run = search.run;
    Bookmark& at = search.bookmark;
    Refiner refiner(search, monitor);
    const auto gains = [&](std::int64_t depth, bool isSwap) {
        search.chronicle.pause(at);
        const double before = run.inertia();
        if (std::vector<float> better = refiner.breathe(int(depth), isSwap); !better.empty())
            search.chronicle.adopt(std::move(better));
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
