#include "core/cuda/Distances.cuh"
#include "core/cuda/LabelWriter.cuh"
#include "core/cuda/SmallRun.h"
#include "core/cuda/Update.cuh"

#include <cooperative_groups.h>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;
constexpr int group = 4;

/// `width` lanes share a row. Their sum passes through at most five more roundings than one lane's
/// would, which DirectBound has to spare.
__device__ Ranking rankRow(const Iteration& iteration, std::uint32_t row, int width) {
    const Matrix centroids{iteration.centroids, iteration.k, iteration.matrix.columns};
    const float* values = iteration.matrix.row(row);
    Ranking ranking{infinity, infinity, 0};
    for (int first = 0; first < iteration.k; first += group) {
        float sums[group] = {};
#pragma unroll 4
        for (int column = lane() % width; column < centroids.columns; column += width) {
            const float value = __ldg(values + column);
#pragma unroll
            for (int place = 0; place < group; ++place) {
                const float* centroid = centroids.row(min(first + place, iteration.k - 1));
                sums[place] = addDirectTerm(sums[place], value, centroid[column]);
            }
        }
        for (int step = width / 2; step > 0; step /= 2) {
#pragma unroll
            for (float& sum : sums)
                sum += __shfl_xor_sync(allLanes, sum, step);
        }
#pragma unroll
        for (int place = 0; place < group; ++place)
            ranking.add(first + place < iteration.k ? sums[place] : infinity, first + place);
    }
    return ranking;
}

__device__ void assignRows(const Iteration& iteration, int width) {
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    LabelWriter writer(iteration, moves);
    const auto size = std::uint32_t(iteration.matrix.rows);
    for (std::uint32_t position = threadInGrid() / width; position - lane() / width < size;
         position += threadsInGrid() / width) {
        const std::uint32_t row = min(position, size - 1);
        const int before = iteration.labels[row];
        const bool speaker = position < size && lane() % width == 0;
        const Verdict verdict =
            settleDirect(iteration, speaker, row, rankRow(iteration, row, width));
        writer.write(speaker, row, before, verdict.label, 0);
    }
    writer.flush();
}

// The grid takes the steps of each iteration in turn, with a barrier where a launch would be.
__global__ void __launch_bounds__(threads)
    smallKernel(Iteration iteration, DeviceSums sums, Continuation next, CentroidRing ring,
                int count, int width) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const int slotSize = iteration.k * iteration.matrix.columns;
    for (; count > 0 && iteration.record->halted == 0; --count) {
        assignRows(iteration, width);
        grid.sync();
        if (iteration.record->moves > 0) {
            applyInGlobalMemory(iteration, sums, width);
            grid.sync();
        }
        ring.slot = (ring.slot + 1) % ring.slotCount;
        next.centroids = ring.values + std::int64_t(ring.slot) * slotSize;
        finish(iteration, sums, next);
        grid.sync();
        iteration.centroids = next.centroids;
        ++iteration.record;
    }
}

} // namespace

bool isSmallRun(const Gpu& gpu, const Matrix& matrix, int k) {
    const int lanes = lanesPerRow(matrix.columns);
    const std::int64_t passes =
        divideUp(matrix.rows * lanes, std::int64_t(threads) * gpu.multiprocessors());
    const std::int64_t groups = passes * divideUp(k, group);
    // Beyond these rows, the first iteration's atomics would queue for too long.
    return matrix.rows <= 20'000 && groups <= 64 &&
           groups * (divideUp(matrix.columns, lanes) + 4) <= 200;
}

void runSmall(const Gpu& gpu, Iteration first, DeviceSums sums, Continuation next,
              CentroidRing ring, int count) {
    int width = lanesPerRow(first.matrix.columns);
    const int grid = gpu.grid(divideUp(first.matrix.rows * width, threads), threads, 1);
    void* arguments[] = {&first, &sums, &next, &ring, &count, &width};
    check(cudaLaunchCooperativeKernel(smallKernel, grid, threads, arguments, 0, gpu.stream()));
}

} // namespace lloydscope::cuda
