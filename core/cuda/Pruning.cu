#include "core/cuda/Pruning.cuh"
#include "core/cuda/Pruning.h"
#include "core/cuda/Warp.cuh"
#include "core/kmeans/ExactDistance.h"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;
constexpr int rowsPerThread = 8;
constexpr int rowsPerBlock = threads * rowsPerThread;

// A warp per centroid.
__global__ void __launch_bounds__(threads) driftKernel(Iteration iteration, float* previous) {
    if (iteration.record->halted != 0)
        return;
    const int columns = iteration.matrix.columns;
    float largest = 0;
    for (std::int64_t cluster = threadInGrid() / 32; cluster < iteration.k;
         cluster += threadsInGrid() / 32) {
        double squared = 0;
        for (std::int64_t index = cluster * columns + lane(); index < (cluster + 1) * columns;
             index += 32) {
            squared = addExactTerm(squared, iteration.centroids[index], previous[index]);
            previous[index] = iteration.centroids[index];
        }
        const float drift = __double2float_ru(sqrt(sumOverLanes(squared)) * (1 + 0x1p-20));
        if (lane() == 0)
            iteration.travel[cluster] = __fadd_ru(iteration.travel[cluster], drift);
        largest = fmaxf(largest, drift);
    }
    if (lane() == 0)
        atomicMaxFloat(&iteration.record->drift, largest);
}

// A warp tests 256 consecutive rows, and a block reserves its part of the list with one atomic. So
// the list stays in row order within stretches of 2,048 rows.
__global__ void __launch_bounds__(threads)
    listKernel(Iteration iteration, RowSet rows, RowSet open) {
    if (iteration.record->halted != 0)
        return;
    __shared__ std::uint32_t warpCounts[threads / 32];
    __shared__ std::uint32_t blockStart;
    const Odometer odometer(iteration);
    const std::uint32_t start =
        blockIdx.x * rowsPerBlock + warpInBlock() * 32 * rowsPerThread + lane();

    float margins[rowsPerThread];
    int labels[rowsPerThread];
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        const std::uint32_t row = rows.first + min(start + 32 * own, rows.capacity - 1);
        margins[own] = iteration.margins[row];
        labels[own] = iteration.labels[row];
    }
    unsigned lanes[rowsPerThread];
    std::uint32_t count = 0;
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        const bool holds = odometer.stillHolds(margins[own], labels[own]);
        lanes[own] = __ballot_sync(allLanes, !holds && start + 32 * own < rows.capacity);
        count += __popc(lanes[own]);
    }
    if (lane() == 0)
        warpCounts[warpInBlock()] = count;
    __syncthreads();

    std::uint32_t place = 0;
    for (int warp = 0; warp < warpInBlock(); ++warp)
        place += warpCounts[warp];
    if (threadIdx.x == threads - 1)
        blockStart = atomicAdd(open.listSize, place + count);
    __syncthreads();
    place += blockStart;
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        if ((lanes[own] >> lane() & 1) != 0)
            open.list[place + __popc(lanes[own] & ((1U << lane()) - 1))] =
                rows.first + start + 32 * own;
        place += __popc(lanes[own]);
    }
}

} // namespace

void measureDrift(const Gpu& gpu, const Iteration& iteration, float* previous) {
    const int grid = gpu.grid(divideUp(iteration.k, threads / 32), threads, 8);
    driftKernel<<<grid, threads, 0, gpu.stream()>>>(iteration, previous);
    checkLaunch();
}

void listOpenRows(const Gpu& gpu, const Iteration& iteration, RowSet rows, RowSet open) {
    const int grid = int(divideUp(rows.capacity, rowsPerBlock));
    listKernel<<<grid, threads, 0, gpu.stream()>>>(iteration, rows, open);
    checkLaunch();
}

} // namespace lloydscope::cuda
