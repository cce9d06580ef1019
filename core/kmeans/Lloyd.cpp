#include "core/kmeans/Lloyd.h"

#include "core/base/Error.h"
#include "core/base/Monitor.h"
#include "core/base/Text.h"
#include "core/kmeans/FastStart.h"
#include "core/kmeans/HistoryRecorder.h"
#include "core/kmeans/Improve.h"
#include "core/kmeans/Random.h"
#include "core/kmeans/Seeding.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

void validateSeeds(std::span<const double> seeds, int k, int columns) {
    if (std::ssize(seeds) != std::int64_t(k) * columns) {
        throw Error("The given centroids hold " + formatCount(std::ssize(seeds), "value") +
                    ", but K = " + formatCount(k) + " needs " + formatCount(k, "row") + " of " +
                    formatCount(columns, "column") + ".");
    }
    if (!std::ranges::all_of(seeds, [](double value) { return std::isfinite(float(value)); }))
        throw Error("The given centroids hold NaN or Inf, or values too large for float32.");
}

void validateWeights(std::span<const float> weights, int k) {
    const std::int64_t counting = std::ssize(weights) - std::ranges::count(weights, 0.0F);
    if (weights.empty() || counting >= k)
        return;
    if (counting == 0)
        throw Error("Every row's weight is 0, so there is nothing to cluster.");
    throw Error("K = " + formatCount(k) + " is more than the " + formatCount(counting, "row") +
                " with a weight above 0. Choose a K of at most " + formatCount(counting) + ".");
}

Run seedAndIterate(Engine& engine, const Options& options, Monitor& monitor,
                   std::span<const double> givenSeeds, const IterationListener& listener,
                   Checkpoints* checkpoints) {
    Run run;
    run.options = options;
    run.history = History(options.historyBytes());
    run.engine = engine.facts().name;
    run.device = engine.facts().device;
    const ElementType type = pointType(engine.facts().matrix.type);
    HostMatrix seeds;
    if (!givenSeeds.empty()) {
        validateSeeds(givenSeeds, options.k, engine.columns());
        run.options.init = Init::Given;
        seeds = HostMatrix({givenSeeds.data(), options.k, engine.columns()}, type);
    }
    Bookmark bookmark{.givenSeeds = checkpoints != nullptr ? fingerprint(givenSeeds, type) : 0};
    if (const Run* earlier = checkpoints != nullptr ? checkpoints->resumeFrom() : nullptr) {
        run.options = earlier->options;
        run.options.takeMachineFrom(options);
        run.options.historyMemory = options.historyMemory;
        run.history = earlier->history;
        run.last = earlier->last;
        run.stopReason = earlier->stopReason;
        bookmark = earlier->bookmark.value_or(bookmark);
        seeds = run.last.centroids;
    }

    // The survey comes first because it finds NaN and Inf, which nothing after it expects.
    Stopwatch stopwatch;
    const RunPlan plan = planRun(options, engine.survey(monitor));
    run.seconds.iterations = stopwatch.lap();

    std::optional<Start> start;
    if (seeds.empty() && options.init == Init::Auto)
        start = startFast(engine, options, monitor, options.history ? &run.history : nullptr);
    else if (seeds.empty())
        seeds = chooseSeeds(engine, options, monitor);
    run.seconds.seeding = stopwatch.lap();

    Monitor iterating(monitor, 0, 1);
    HistoryRecorder recorder(engine, plan, run, iterating, listener, checkpoints);
    try {
        if (start)
            recorder.beginAfter(std::move(*start), bookmark);
        else if (bookmark.starts == 0)
            recorder.begin(std::move(seeds), bookmark);
        bookmark.starts = std::max<std::int64_t>(bookmark.starts, 1);
        const Search search{engine, plan, run, recorder, bookmark};
        if (run.options.init == Init::Auto && !options.endsAtStart())
            repair(search, monitor);
        restart(search, monitor);
        if (options.refine)
            refine(search, monitor);
    } catch (const Cancelled&) {
        if (run.iterations() == 0)
            throw;
        recorder.saveAfterCancel();
        run.stopReason = StopReason::Cancelled;
    }
    run.seconds.iterations += stopwatch.lap() - recorder.asideSeconds();
    recorder.countLabels();
    return run;
}

} // namespace

std::int64_t stopThreshold(double tolerance, std::int64_t rows) {
    return tolerance < 0 ? -1 : std::int64_t(tolerance * double(rows));
}

std::string cutOffWarning(const std::string& what, const Options& options) {
    return "The limit of " + formatCount(options.maxIterations, "iteration") + " cut off " + what +
           " while rows still changed cluster. Raise the iteration limit ⟦option max-iterations⟧.";
}

void warnOfOutcome(Run& run) {
    if (isCutOff(run))
        run.warnings.push_back(cutOffWarning("the run", run.options));
    const std::int64_t empty = std::ranges::count(run.last.counts, 0);
    if (empty == 0)
        return;
    run.warnings.push_back(
        formatCount(empty) + " of the " + formatCount(run.options.k) + " clusters " +
        (empty == 1 ? "is" : "are") + " empty" +
        (run.inertia() == 0     ? ", because there are fewer distinct rows than K. Lower K."
         : run.options.balanced ? ". A run that is not balanced may fill them."
         : run.options.quick    ? ". A run that is not quick may fill them."
                                : ". More iterations or a lower tolerance may fill them."));
}

Run runLloyd(Engine& engine, const Options& options, Monitor& monitor,
             std::span<const double> givenSeeds, const IterationListener& listener,
             Checkpoints* checkpoints) {
    Options whole = options;
    whole.init = givenSeeds.empty() ? options.init : Init::Given;
    validate(whole, engine.rows(), engine.columns());
    validateWeights(engine.weights(), options.k);
    Run run = seedAndIterate(engine, options, monitor, givenSeeds, listener, checkpoints);
    warnOfOutcome(run);
    if (run.history.failedToSpill()) {
        run.warnings.emplace_back("The history stays in memory beyond its budget, since the "
                                  "temporary folder has no room for it. Set TMPDIR to another.");
    }
    return run;
}

Run assignOnce(Engine& engine, const Options& options, std::span<const double> centroids,
               Monitor& monitor) {
    Options once{.k = int(std::ssize(centroids) / engine.columns()),
                 .maxIterations = 1,
                 .history = options.history};
    once.takeMachineFrom(options);
    validate(once, once.k, engine.columns());
    return seedAndIterate(engine, once, monitor, centroids, {}, nullptr);
}

} // namespace lloydscope
