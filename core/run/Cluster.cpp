#include "core/run/Cluster.h"

#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/data/Error.h"
#include "core/data/Stopwatch.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/ReferenceEngine.h"

namespace lloydscope {
namespace {

std::unique_ptr<Engine> makeHostEngine(const Matrix& matrix, const Options& options) {
    if (options.engine == EngineKind::Reference)
        return makeReferenceEngine(matrix);
    return makeCpuEngine(matrix, {.threads = options.threads});
}

using Work = std::function<Run(Engine&)>;

Run runOnGpu(const Matrix& matrix, const Options& options, Monitor& monitor, const Work& work) {
    const Stopwatch stopwatch;
    const auto engine = makeCudaEngine(matrix, {.device = options.device}, monitor);
    const double uploadSeconds = stopwatch.seconds();
    Run run = work(*engine);
    run.seconds.upload = uploadSeconds;
    run.gpuBytesUsed = engine->peakBytes();
    run.gpuBytesTotal = engine->totalBytes();
    return run;
}

Run runOnBestEngine(const Matrix& matrix, const Options& options, Monitor& monitor,
                    const Work& work) {
    std::string whyNotGpu;
    if (options.engine == EngineKind::Auto || options.engine == EngineKind::Cuda) {
        whyNotGpu = gpuStatus(options.device).reason;
        try {
            if (whyNotGpu.empty())
                return runOnGpu(matrix, options, monitor, work);
        } catch (const GpuFull& full) {
            whyNotGpu = full.what();
        }
        if (options.engine == EngineKind::Cuda || matrix.location == Location::Device)
            throw Error("The cuda engine cannot run. " + whyNotGpu + " Choose the cpu engine.");
    }
    Run run = work(*makeHostEngine(matrix, options));
    if (!whyNotGpu.empty())
        run.warnings.insert(run.warnings.begin(), "The run used the CPU. " + whyNotGpu);
    return run;
}

} // namespace

Run cluster(const Matrix& matrix, const Options& options, Monitor& monitor,
            std::span<const float> givenSeeds, const IterationListener& listener) {
    validate(options, matrix.rows, matrix.columns);
    return runOnBestEngine(matrix, options, monitor, [&](Engine& engine) {
        return runLloyd(engine, options, monitor, givenSeeds, listener);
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
