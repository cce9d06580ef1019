#include "core/run/Cluster.h"

#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/data/Error.h"
#include "core/data/Stopwatch.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/ReferenceEngine.h"
#include "core/kmeans/RowsAtHand.h"

namespace lloydscope {
namespace {

std::unique_ptr<Engine> makeHostEngine(const Matrix& matrix, const Options& options) {
    if (options.engine == EngineKind::Reference)
        return makeReferenceEngine(matrix);
    return makeCpuEngine(matrix, {.threads = options.threads});
}

void noteGpu(Run& run, const CudaEngine& engine, double uploadSeconds) {
    run.seconds.upload += uploadSeconds;
    run.gpuBytesUsed = engine.peakBytes();
    run.gpuBytesTotal = engine.totalBytes();
}

/// `work` returns a Run or a Sweep.
template <typename Work>
auto runOnBestEngine(const Matrix& matrix, const Options& options, Monitor& monitor,
                     const Work& work) {
    std::string whyNotGpu;
    if (options.engine == EngineKind::Auto || options.engine == EngineKind::Cuda) {
        whyNotGpu = gpuStatus(options.device).reason;
        try {
            if (whyNotGpu.empty()) {
                const Stopwatch stopwatch;
                const auto engine = makeCudaEngine(matrix, {.device = options.device}, monitor);
                [[maybe_unused]] const double uploadSeconds = stopwatch.seconds();
                auto outcome = work(*engine);
                if constexpr (std::is_same_v<decltype(outcome), Run>)
                    noteGpu(outcome, *engine, uploadSeconds);
                return outcome;
            }
        } catch (const GpuFull& full) {
            whyNotGpu = full.what();
        }
        if (options.engine == EngineKind::Cuda || matrix.location == Location::Device)
            throw Error("The cuda engine cannot run. " + whyNotGpu + " Choose the cpu engine.");
    }
    auto outcome = work(*makeHostEngine(matrix, options));
    if (!whyNotGpu.empty())
        outcome.warnings.insert(outcome.warnings.begin(), "The run used the CPU. " + whyNotGpu);
    return outcome;
}

/// The run is the one iteration that labels all rows.
Run trainOnSample(Engine& engine, const Options& options, Monitor& monitor,
                  std::span<const float> givenSeeds) {
    const RowsAtHand sample(engine, options.sample);
    Options unrecorded = options;
    unrecorded.history = false;
    const Run training = cluster({sample.values.data(), sample.size(), engine.columns()},
                                 unrecorded, monitor, givenSeeds);
    monitor.throwIfCancelled();
    Run run = assignOnce(engine, options, training.last.centroids, monitor);
    run.options = options;
    run.options.init = training.options.init;
    run.stopReason = training.stopReason;
    run.seconds = {training.seconds.upload, training.seconds.seeding,
                   training.seconds.iterations + run.seconds.iterations};
    warnOfEmptyClusters(run);
    return run;
}

} // namespace

Run cluster(const Matrix& matrix, const Options& options, Monitor& monitor,
            std::span<const float> givenSeeds, const IterationListener& listener) {
    validate(options, matrix.rows, matrix.columns);
    return runOnBestEngine(matrix, options, monitor, [&](Engine& engine) {
        return options.sample > 0 && options.sample < matrix.rows
                   ? trainOnSample(engine, options, monitor, givenSeeds)
                   : runLloyd(engine, options, monitor, givenSeeds, listener);
    });
}

Sweep sweep(const Matrix& matrix, std::span<const int> ks, Options options, Monitor& monitor,
            const SweepListener& listener) {
    options.k = ks.empty() ? 0 : ks.back();
    options.sample = 0;
    options.refine = true;
    validate(options, matrix.rows, matrix.columns);
    return runOnBestEngine(matrix, options, monitor, [&](Engine& engine) {
        return runSweep(engine, ks, options, monitor, listener);
    });
}

Run assignRows(const Matrix& matrix, std::span<const float> centroids, const Options& options,
               Monitor& monitor) {
    validate({.k = 1, .threads = options.threads, .device = options.device}, matrix.rows,
             matrix.columns);
    return runOnBestEngine(matrix, options, monitor, [&](Engine& engine) {
        return assignOnce(engine, options, centroids, monitor);
    });
}

} // namespace lloydscope
