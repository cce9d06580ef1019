#include "core/cuda/Launch.cuh"
#include "core/cuda/SlabMoves.h"
#include "core/cuda/Warp.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

// One thread.
__global__ void regroupKernel(IterationRecord* record, bool joins) {
    awaitEarlierKernels();
    const std::uint32_t all = record->logStart + record->moves;
    record->logStart = joins ? 0 : all;
    record->moves = joins ? all : 0;
}

// A thread per move.
__global__ void __launch_bounds__(threads) undoKernel(Iteration iteration) {
    const std::uint32_t count = iteration.record->logStart + iteration.record->moves;
    for (std::uint32_t place = threadInGrid(); place < count; place += threadsInGrid()) {
        const LoggedMove move = iteration.log.read(place);
        iteration.labels[move.row] = move.from;
    }
}

} // namespace

void beginNextSlab(const Gpu& gpu, const Iteration& iteration) {
    launchChained(gpu, {1, 1}, regroupKernel, iteration.record, false);
}

void joinSlabs(const Gpu& gpu, const Iteration& iteration) {
    launchChained(gpu, {1, 1}, regroupKernel, iteration.record, true);
}

void undoLabels(const Gpu& gpu, const Iteration& iteration) {
    const int grid = gpu.grid(divideUp(iteration.matrix.rows, threads), threads, 4);
    undoKernel<<<grid, threads, 0, gpu.stream()>>>(iteration);
    checkLaunch();
}

} // namespace lloydscope::cuda
