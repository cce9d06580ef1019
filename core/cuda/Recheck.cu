#include "core/cuda/Distances.cuh"
#include "core/cuda/Launch.cuh"
#include "core/cuda/ScreenJudge.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;
constexpr int lanesPerRow = 4;

// Four lanes share a doubtful row, and each takes every fourth candidate.
__global__ void __launch_bounds__(threads) recheckKernel(const __grid_constant__ Screen screen) {
    const Iteration& iteration = screen.iteration;
    const Doubts& doubts = screen.doubts;
    if (!enter(iteration))
        return;
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    LabelWriter writer(iteration, moves);
    const Matrix centroids{iteration.centroids, iteration.k, iteration.matrix.columns};

    const std::uint32_t size = doubts.rows.size();
    for (std::uint32_t position = threadInGrid() / lanesPerRow;
         position - lane() / lanesPerRow < size; position += threadsInGrid() / lanesPerRow) {
        const bool present = position < size;
        const std::uint32_t row = present ? doubts.rows[position] : 0;
        const std::uint32_t count = present ? doubts.candidateCounts[position] : 0;
        const bool complete = count > 0 && count <= Doubts::candidateLimit;
        const int before = iteration.labels[row];

        double least = DBL_MAX;
        int label = 0;
        for (std::uint32_t slot = lane() % lanesPerRow; complete && slot < count;
             slot += lanesPerRow) {
            const int cluster =
                doubts.candidates[std::size_t(position) * Doubts::candidateLimit + slot];
            const double distance = loadExactDistance(iteration.matrix.row(row),
                                                      centroids.row(cluster), centroids.columns);
            if (distance < least || (distance == least && cluster < label)) {
                least = distance;
                label = cluster;
            }
        }
        leastOverLanes(least, label, lanesPerRow);

        const bool speaker = present && lane() % lanesPerRow == 0;
        if (speaker && !complete)
            leaveOver(doubts, row);
        writer.write(speaker && complete, row, before, label, 0);
    }
    writer.flush();
}

} // namespace

void recheck(const Gpu& gpu, const Screen& screen) {
    const int grid =
        gpu.grid(divideUp(screen.doubts.rows.capacity, threads / lanesPerRow), threads, 8);
    launchChained(gpu, {grid, threads}, recheckKernel, screen);
}

} // namespace lloydscope::cuda
