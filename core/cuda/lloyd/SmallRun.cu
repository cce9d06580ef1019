#include "core/cuda/lloyd/Update.cuh"
#include "core/cuda/lloyd/Update.h"
#include "core/cuda/search/Distances.cuh"
#include "core/cuda/search/LabelWriter.cuh"

#include <cooperative_groups.h>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

__device__ void assignRows(const Query& query, int width) {
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    LabelWriter writer(query, moves);
    const auto size = std::uint32_t(query.matrix.rows);
    for (std::uint32_t position = threadInGrid() / width; position - lane() / width < size;
         position += threadsInGrid() / width) {
        const std::uint32_t row = min(position, size - 1);
        const int before = query.labels[row];
        const bool speaker = position < size && lane() % width == 0;
        const Verdict verdict =
            settleDirect<FloatRow>(query, speaker, row, rankRow<FloatRow>(query, row, width));
        writer.write(speaker, row, before, verdict.label, 0);
    }
    writer.flush();
}

// The grid takes the steps of each iteration in turn, with a barrier where a launch would be.
__global__ void __launch_bounds__(threads)
    smallKernel(Query query, DeviceSums sums, Continuation next, CentroidRing ring, int count,
                int width) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const int slotSize = query.k * query.matrix.columns;
    for (; count > 0 && query.record->halted == 0; --count) {
        assignRows(query, width);
        grid.sync();
        if (query.record->moves > 0) {
            applyInGlobalMemory<FloatRow>(query, sums, width);
            grid.sync();
        }
        ring.slot = (ring.slot + 1) % ring.slotCount;
        next.centroids = ring.values + std::int64_t(ring.slot) * slotSize;
        finish(query, sums, next);
        grid.sync();
        query.centroids = next.centroids;
        query.record = recordsFrom(query) + 1;
    }
}

} // namespace

bool isSmallRun(const Gpu& gpu, const Matrix& matrix, int k) {
    const int lanes = lanesPerRow(matrix.columns);
    const std::int64_t passes =
        divideUp(matrix.rows * lanes, std::int64_t(threads) * gpu.multiprocessors());
    const std::int64_t groups = passes * divideUp(k, rankedTogether);
    // Beyond these rows, the first iteration's atomics would queue for too long.
    return !matrix.isNarrow() && matrix.rows <= 20'000 && groups <= 64 &&
           groups * (divideUp(matrix.columns, lanes) + 4) <= 200;
}

void runSmall(const Gpu& gpu, Query first, DeviceSums sums, Continuation next, CentroidRing ring,
              int count) {
    int width = lanesPerRow(first.matrix.columns);
    const int grid = gpu.grid(divideUp(first.matrix.rows * width, threads), threads, 1);
    void* arguments[] = {&first, &sums, &next, &ring, &count, &width};
    check(cudaLaunchCooperativeKernel(smallKernel, grid, threads, arguments, 0, gpu.stream()));
}

} // namespace lloydscope::cuda
