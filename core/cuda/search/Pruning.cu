#include "core/cuda/Launch.cuh"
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
__global__ void __launch_bounds__(threads)
    driftKernel(Iteration iteration, float* previous, Movers movers) {
    if (!enter(iteration))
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
        if (lane() == 0 && movers.list != nullptr) {
            movers.flags[cluster] = drift > 0 ? 1 : 0;
            if (drift > 0)
                movers.list[atomicAdd(&iteration.record->movers, 1)] = std::uint32_t(cluster);
        }
    }
    if (lane() == 0)
        atomicMaxFloat(&iteration.record->drift, largest);
}

/// Appends the thread's rows that have a bit in `chosen`. The block reserves its part of the list
/// with one atomic, so the list stays in row order within stretches of 2,048 rows.
__device__ void appendRows(RowSet list, std::uint32_t firstRow, unsigned chosen) {
    __shared__ std::uint32_t warpCounts[threads / 32];
    __shared__ std::uint32_t blockStart;
    unsigned lanes[rowsPerThread];
    std::uint32_t count = 0;
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        lanes[own] = __ballot_sync(allLanes, (chosen >> own & 1) != 0);
        count += __popc(lanes[own]);
    }
    if (lane() == 0)
        warpCounts[warpInBlock()] = count;
    __syncthreads();

    std::uint32_t place = 0;
    for (int warp = 0; warp < warpInBlock(); ++warp)
        place += warpCounts[warp];
    if (threadIdx.x == threads - 1)
        blockStart = atomicAdd(list.listSize, place + count);
    __syncthreads();
    place += blockStart;
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        if ((chosen >> own & 1) != 0)
            list.list[place + __popc(lanes[own] & ((1U << lane()) - 1))] = firstRow + 32 * own;
        place += __popc(lanes[own]);
    }
}

// A warp tests 256 consecutive rows.
__global__ void __launch_bounds__(threads)
    listKernel(Iteration iteration, RowSet rows, Movers movers, RowSet open, RowSet calm) {
    if (!enter(iteration))
        return;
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
    unsigned unsettled = 0;
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        const bool holds = odometer.stillHolds(margins[own], labels[own]);
        unsettled |= !holds && start + 32 * own < rows.capacity ? 1U << own : 0;
    }
    // A calm row also has its own centroid scored, which costs as much as hundreds of others.
    if (movers.flags != nullptr &&
        iteration.k - int(iteration.record->movers) > min(512, iteration.k / 2)) {
        unsigned stopped = 0;
#pragma unroll
        for (int own = 0; own < rowsPerThread; ++own)
            stopped |= movers.flags[labels[own]] == 0 ? 1U << own : 0;
        appendRows(calm, rows.first + start, unsettled & stopped);
        unsettled &= ~stopped;
    }
    appendRows(open, rows.first + start, unsettled);
}

} // namespace

void measureDrift(const Gpu& gpu, const Iteration& iteration, float* previous, Movers movers) {
    const int grid = gpu.grid(divideUp(iteration.k, threads / 32), threads, 8);
    launchChained(gpu, {grid, threads}, driftKernel, iteration, previous, movers);
}

void listOpenRows(const Gpu& gpu, const Iteration& iteration, RowSet rows, Movers movers,
                  RowSet open, RowSet calm) {
    const int grid = int(divideUp(rows.capacity, rowsPerBlock));
    launchChained(gpu, {grid, threads}, listKernel, iteration, rows, movers, open, calm);
}

} // namespace lloydscope::cuda
