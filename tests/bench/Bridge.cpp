// The shipped engines behind a C interface, so that the benchmark can give them and their Python
// peers the same memory. bridge.py is the other side.
#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/kmeans/Lloyd.h"

#include <algorithm>
#include <sstream>
#include <utility>

using namespace lloydscope;

namespace {

std::string& lastError() {
    static std::string text;
    return text;
}

template <typename Work>
auto guarded(Work work) noexcept -> decltype(work()) {
    try {
        return work();
    } catch (const std::exception& error) {
        lastError() = error.what();
        return {};
    }
}

} // namespace

extern "C" {

struct BenchResult {
    double seedingSeconds;
    double iterationSeconds;
    double inertia;
    std::int64_t peakGpuBytes;
    std::int64_t streamedBytes;
    /// The room in the last two arrays; afterwards, the run's iterations.
    std::int64_t iterations;
    std::int32_t* labels;
    float* centroids;
    std::int64_t* reassignments; ///< One per iteration, as is the next.
    double* stepSeconds;
};

const char* benchError() {
    return lastError().c_str();
}

/// The values are float32 or unsigned bytes. `kernel` is a CudaKernel, or -1 for the cpu engine.
/// Returns null on failure.
Engine* benchOpen(const float* values, bool areBytes, std::int64_t rows, int columns, bool onDevice,
                  int kernel, bool pruning, std::int64_t gpuMemoryLimit) {
    return guarded([&]() -> Engine* {
        Matrix matrix{values, rows, columns, onDevice ? Location::Device : Location::Host};
        matrix.type = areBytes ? ElementType::UInt8 : ElementType::Float32;
        if (kernel < 0)
            return makeCpuEngine(matrix, {.pruning = pruning}).release();
        Monitor monitor;
        return makeCudaEngine(matrix,
                              {.kernel = CudaKernel(kernel),
                               .pruning = pruning,
                               .memoryLimit = gpuMemoryLimit},
                              monitor)
            .release();
    });
}

void benchClose(Engine* engine) {
    delete engine;
}

/// `settings` alternates option names and values: "k 8 init first".
bool benchRun(Engine* engine, const char* settings, const double* seeds, std::size_t seedValues,
              BenchResult* result) {
    return guarded([&] {
        Options options;
        std::istringstream words(settings);
        for (std::string name, value; words >> name >> value;)
            optionSpec(name).set(options, value);
        Monitor monitor;
        const Run run = runLloyd(*engine, options, monitor, {seeds, seedValues});

        result->seedingSeconds = run.seconds.seeding;
        result->iterationSeconds = run.seconds.iterations;
        result->inertia = run.inertia();
        result->peakGpuBytes = engine->footprint().peakGpuBytes;
        result->streamedBytes = engine->footprint().streamedBytes;
        std::ranges::copy(run.last.labels, result->labels);
        convertValues(run.last.centroids, ElementType::Float32, result->centroids);
        const std::int64_t room = std::exchange(result->iterations, run.iterations());
        for (int iteration = 1; iteration <= std::min(room, result->iterations); ++iteration) {
            result->reassignments[iteration - 1] = run.history.step(iteration).reassignments;
            result->stepSeconds[iteration - 1] = run.history.step(iteration).seconds;
        }
        return true;
    });
}
}
