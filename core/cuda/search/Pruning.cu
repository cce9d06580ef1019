#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/runtime/Warp.cuh"
#include "core/cuda/search/LabelWriter.cuh"
#include "core/cuda/search/Query.h"
#include "core/kmeans/Distance.h"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;
constexpr int rowsPerThread = 8;
constexpr int rowsPerBlock = threads * rowsPerThread;

// A warp per centroid.
__global__ void __launch_bounds__(threads)
    driftKernel(Query query, float* previous, Movers movers) {
    if (!enter(query))
        return;
    const int columns = query.matrix.columns;
    float largest = 0;
    for (std::int64_t cluster = threadInGrid() / 32; cluster < query.k;
         cluster += threadsInGrid() / 32) {
        double squared = 0;
        for (std::int64_t index = cluster * columns + lane(); index < (cluster + 1) * columns;
             index += 32) {
            squared = addExactTerm(squared, query.centroids[index], previous[index]);
            previous[index] = query.centroids[index];
        }
        const float drift = __double2float_ru(sqrt(sumOverLanes(squared)) * (1 + 0x1p-20));
        if (lane() == 0)
            query.travel[cluster] = __fadd_ru(query.travel[cluster], drift);
        largest = fmaxf(largest, drift);
        if (lane() == 0 && movers.list != nullptr) {
            movers.flags[cluster] = drift > 0 ? 1 : 0;
            if (drift > 0)
                movers.list[atomicAdd(&query.record->movers, 1)] = std::uint32_t(cluster);
        }
    }
    if (lane() == 0)
        atomicMaxFloat(&query.record->drift, largest);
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
    listKernel(Query query, RowSet rows, Movers movers, RowSet open, RowSet calm) {
    if (!enter(query))
        return;
    const CentroidDrift drift(query);
    const std::uint32_t start =
        blockIdx.x * rowsPerBlock + warpInBlock() * 32 * rowsPerThread + lane();

    float margins[rowsPerThread];
    int labels[rowsPerThread];
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        const std::uint32_t row = rows.first + min(start + 32 * own, rows.capacity - 1);
        margins[own] = query.margins[row];
        labels[own] = query.labels[row];
    }
    unsigned unsettled = 0;
#pragma unroll
    for (int own = 0; own < rowsPerThread; ++own) {
        const bool holds = drift.stillHolds(margins[own], labels[own]);
        unsettled |= !holds && start + 32 * own < rows.capacity ? 1U << own : 0;
    }
    // A calm row also has its own centroid scored, which costs as much as hundreds of others.
    if (movers.flags != nullptr && query.k - int(query.record->movers) > min(512, query.k / 2)) {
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

void measureDrift(const Gpu& gpu, const Query& query, float* previous, Movers movers) {
    const int grid = gpu.grid(divideUp(query.k, threads / 32), threads, 8);
    launchChained(gpu, {grid, threads}, driftKernel, query, previous, movers);
}

void listOpenRows(const Gpu& gpu, const Query& query, RowSet rows, Movers movers, RowSet open,
                  RowSet calm) {
    const int grid = int(divideUp(rows.capacity, rowsPerBlock));
    launchChained(gpu, {grid, threads}, listKernel, query, rows, movers, open, calm);
}

} // namespace lloydscope::cuda
