#include "core/pipeline/engines/Cluster.h"

#include "core/base/Text.h"
#include "core/cpu/CpuEngine.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/Lloyd.h"
#include "core/pipeline/engines/EngineChoice.h"

namespace lloydscope {
namespace {

/// `work` returns a Run or a Sweep.
template <typename Work>
auto runOnBestEngine(const Workload& workload, const Options& options, Monitor& monitor,
                     const Work& work, int runs = 1) {
    std::invoke_result_t<Work, Engine&> outcome;
    EngineReport report = withBestEngine(
        workload, options, monitor, [&](Engine& engine) { outcome = work(engine); }, runs);
    if constexpr (std::is_same_v<decltype(outcome), Run>) {
        outcome.seconds.upload += report.uploadSeconds;
        outcome.gpuBytesUsed = report.footprint.peakGpuBytes;
        outcome.gpuBytesTotal = report.footprint.totalGpuBytes;
        outcome.plan = std::move(report.plan);
    }
    if (!report.warning.empty())
        outcome.warnings.insert(outcome.warnings.begin(), report.warning);
    return outcome;
}

bool trainsOnSample(const Workload& workload, const Options& options) {
    return options.sample > 0 && options.sample < workload.rows();
}

/// The run is the one iteration that labels all rows.
Run trainOnSample(Engine& engine, const Options& options, Monitor& monitor,
                  std::span<const double> givenSeeds) {
    const RowSample sample(engine, options.sample);
    Options unrecorded = options;
    unrecorded.history = false;
    const Run training =
        runLloyd(*engine.makeSibling(sample.values), unrecorded, monitor, givenSeeds);
    // A cancelled run, too, ends with an exact assignment.
    Monitor patient(monitor, 0, 1);
    patient.setPatient(true);
    Run run = assignOnce(engine, options, training.last.centroids.toDoubles(), patient);
    run.options = options;
    run.options.init = training.options.init;
    run.stopReason = training.stopReason;
    run.seconds = {0, training.seconds.seeding,
                   training.seconds.iterations + run.seconds.iterations};
    warnOfOutcome(run);
    return run;
}

} // namespace

Run cluster(const Workload& workload, const Options& options, Monitor& monitor,
            std::span<const double> givenSeeds, const IterationListener& listener,
            Checkpoints* checkpoints) {
    validate(options, workload.rows(), workload.columns());
    return runOnBestEngine(workload, options, monitor, [&](Engine& engine) {
        return trainsOnSample(workload, options)
                   ? trainOnSample(engine, options, monitor, givenSeeds)
                   : runLloyd(engine, options, monitor, givenSeeds, listener, checkpoints);
    });
}

std::string slowSeedingWarning(const Workload& workload, const Options& options) {
    if (!workload.isFed() || options.init != Init::KMeansPlusPlus || options.k <= 2 ||
        trainsOnSample(workload, options))
        return {};
    return "The rows stream from the file, which k-means++ reads once for each of " +
           formatCount(options.k, "centroid") +
           ". AFK-MC2 ⟦option init afkmc2⟧ reads it once, and then only a sample.";
}

Sweep sweep(const Workload& workload, std::span<const int> ks, Options options, Monitor& monitor,
            const SweepListener& listener) {
    options.k = ks.empty() ? 0 : ks.back();
    options.sample = 0;
    validate(options, workload.rows(), workload.columns());
    const auto onCpu = [](const Matrix& rows) { return makeCpuEngine(rows, {.threads = 1}); };
    return runOnBestEngine(
        workload, options, monitor,
        [&](Engine& engine) { return runSweep(engine, ks, options, onCpu, monitor, listener); },
        int(ks.size()));
}

Run assignRows(const Workload& workload, std::span<const double> centroids, const Options& options,
               Monitor& monitor) {
    Options machine{.k = 1};
    machine.takeMachineFrom(options);
    validate(machine, workload.rows(), workload.columns());
    machine.k = int(std::ssize(centroids) / workload.columns());
    return runOnBestEngine(workload, machine, monitor, [&](Engine& engine) {
        return assignOnce(engine, options, centroids, monitor);
    });
}

} // namespace lloydscope
