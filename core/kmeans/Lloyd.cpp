#include "core/kmeans/Lloyd.h"

#include "core/data/Error.h"
#include "core/data/Stopwatch.h"
#include "core/data/Text.h"
#include "core/kmeans/Balance.h"
#include "core/kmeans/Chronicle.h"
#include "core/kmeans/Improve.h"
#include "core/kmeans/Seeding.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

void validateSeeds(std::span<const float> seeds, int k, int columns) {
    if (std::ssize(seeds) != std::int64_t(k) * columns) {
        throw Error("The given centroids hold " + formatCount(std::ssize(seeds), "value") +
                    ", but K = " + formatCount(k) + " needs " + formatCount(k, "row") + " of " +
                    formatCount(columns, "column") + ".");
    }
    if (!std::ranges::all_of(seeds, [](float value) { return std::isfinite(value); }))
        throw Error("The given centroids hold NaN or Inf, or values too large for float32.");
}

std::vector<std::int64_t> countLabels(Engine& engine, std::span<const std::int32_t> labels, int k) {
    std::vector<std::int64_t> counts(k);
    std::mutex mutex;
    const std::int64_t grain = (1 << 20) + 4 * std::int64_t(k);
    engine.forEachRange(std::ssize(labels), grain, [&](std::int64_t first, std::int64_t end) {
        std::vector<std::int64_t> own(k);
        for (const std::int32_t label : labels.subspan(first, end - first))
            ++own[label];
        const std::scoped_lock lock(mutex);
        std::ranges::transform(counts, own, counts.begin(), std::plus());
    });
    return counts;
}

Run seedAndIterate(Engine& engine, const Options& options, Monitor& monitor,
                   std::span<const float> givenSeeds, const IterationListener& listener) {
    Run run;
    run.options = options;
    run.history = History(options.historyBytes());
    run.engine = engine.name();
    run.device = engine.device();
    if (!givenSeeds.empty()) {
        validateSeeds(givenSeeds, options.k, engine.columns());
        run.options.init = Init::Given;
    }

    // The survey comes first because it finds NaN and Inf, which nothing after it expects.
    Stopwatch stopwatch;
    const RunPlan plan = planRun(options, engine.survey(monitor));
    run.seconds.iterations = stopwatch.lap();

    std::vector<float> seeds(givenSeeds.begin(), givenSeeds.end());
    if (seeds.empty())
        seeds = (options.balanced ? balancedSeeds : chooseSeeds)(engine, options, monitor);
    run.seconds.seeding = stopwatch.lap();

    Chronicle chronicle(engine, plan, run, monitor, listener);
    const Adopt adopt = [&](std::vector<float> better) {
        chronicle.descendFrom(std::move(better));
    };
    try {
        adopt(std::move(seeds));
        restart(engine, plan, run, adopt, monitor);
        if (options.refine)
            refine(engine, plan, run, adopt, monitor);
    } catch (const Cancelled&) {
        if (run.iterations() == 0)
            throw;
        run.stopReason = StopReason::Cancelled;
    }
    run.seconds.iterations += stopwatch.lap() - chronicle.fetchingSeconds();
    run.last.counts = countLabels(engine, run.last.labels, options.k);
    return run;
}

} // namespace

std::int64_t stopThreshold(double tolerance, std::int64_t rows) {
    return tolerance < 0 ? -1 : std::int64_t(tolerance * double(rows));
}

void warnOfEmptyClusters(Run& run) {
    const std::int64_t empty = std::ranges::count(run.last.counts, 0);
    if (empty == 0)
        return;
    run.warnings.push_back(
        formatCount(empty) + " of the " + formatCount(run.options.k) + " clusters " +
        (empty == 1 ? "is" : "are") + " empty" +
        (run.inertia() == 0     ? ", because there are fewer distinct rows than K. Lower K."
         : run.options.balanced ? ". A run that is not balanced may fill them."
                                : ". More iterations or a lower tolerance may fill them."));
}

Run runLloyd(Engine& engine, const Options& options, Monitor& monitor,
             std::span<const float> givenSeeds, const IterationListener& listener) {
    validate(options, engine.rows(), engine.columns());
    Run run = seedAndIterate(engine, options, monitor, givenSeeds, listener);
    warnOfEmptyClusters(run);
    if (run.history.failedToSpill()) {
        run.warnings.emplace_back("The history stays in memory beyond its budget, since the "
                                  "temporary folder has no room for it. Set TMPDIR to another.");
    }
    return run;
}

Run assignOnce(Engine& engine, Options options, std::span<const float> centroids,
               Monitor& monitor) {
    options = {.k = int(std::ssize(centroids) / engine.columns()),
               .maxIterations = 1,
               .engine = options.engine,
               .threads = options.threads,
               .device = options.device};
    validate(options, options.k, engine.columns());
    return seedAndIterate(engine, options, monitor, centroids, {});
}

} // namespace lloydscope
