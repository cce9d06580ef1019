#include "core/pipeline/engines/Cluster.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/cpu/CpuEngine.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/Lloyd.h"
#include "core/pipeline/engines/EngineChoice.h"

#include <cmath>
#include <limits>

namespace lloydscope {
namespace {

/// Sums know no digits below float32's least number, so float64 rows must differ by more than that,
/// or not at all. Preparation sees to that for a feed. Ordinary rows end the search at once.
void requireDistinguishable(const Workload& workload) {
    const Matrix& rows = workload.held;
    if (workload.feed != nullptr || rows.type != ElementType::Float64 ||
        rows.location != Location::Host)
        return;
    double widest = 0;
    for (std::int64_t row = 1; row < rows.rows; ++row) {
        for (int column = 0; column < rows.columns; ++column) {
            const double gap =
                std::abs(rows.row<double>(row)[column] - rows.row<double>(0)[column]);
            if (!(gap < std::numeric_limits<float>::min()))
                return;
            widest = std::max(widest, gap);
        }
    }
    if (widest > 0)
        throw Error(formatText("The rows differ by only about {:g}, which is below float32's range "
                               "(1.2e-38). Scale the values up.",
                               widest));
}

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
    requireDistinguishable(workload);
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
    requireDistinguishable(workload);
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
