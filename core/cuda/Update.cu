#include "core/cuda/Launch.cuh"
#include "core/cuda/Update.cuh"
#include "core/cuda/WeightedSums.h"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 1024;
constexpr int finishThreads = 256;

/// Limb 0 of one panel of columns, and the counts, in shared memory, whose atomics are 32 bits
/// wide.
struct SharedSums {
    std::uint32_t* low;
    std::uint32_t* high;
    int firstColumn;
    int columns;

    __device__ void add(int cluster, int column, std::int64_t amount) const {
        const int index = cluster * (columns + 1) + column - firstColumn;
        const auto lowPart = std::uint32_t(amount);
        const std::uint32_t carry = atomicAdd(low + index, lowPart) + lowPart < lowPart ? 1 : 0;
        atomicAdd(high + index, std::uint32_t(amount >> 32) + carry);
    }

    /// An engine has fewer than 2^31 rows, so the low word is enough.
    __device__ void count(int cluster, int amount) const {
        const int index = cluster * (columns + 1) + columns;
        atomicAdd(low + index, amount);
    }

    __device__ void addTo(const GlobalSums& global, int k) const {
        for (int index = int(threadIdx.x); index < k * (columns + 1); index += threads) {
            const int cluster = index / (columns + 1);
            const int place = index % (columns + 1);
            const auto amount = std::int64_t(std::uint64_t(high[index]) << 32 | low[index]);
            if (amount != 0 && place == columns)
                global.count(cluster, int(amount));
            else if (amount != 0)
                global.add(cluster, firstColumn + place, amount);
        }
    }
};

// Where each cluster gets many moves, atomics on global memory would queue. Then a block takes one
// panel, `sharedWidth` lanes wide, of a share of the moves, and sums it in shared memory first.
__global__ void __launch_bounds__(threads, 1)
    applyKernel(Iteration iteration, DeviceSums sums, int globalWidth, int sharedWidth) {
    if (!enter(iteration))
        return;
    const GlobalSums global{sums};
    const int panels = sharedWidth > 0 ? panelCount(iteration.matrix.columns, sharedWidth) : 1;
    const int shares = max(int(gridDim.x) / panels, 1);
    if (sharedWidth == 0 || iteration.record->moves / shares < 2U * iteration.k) {
        applyInGlobalMemory(iteration, sums, globalWidth);
        return;
    }
    extern __shared__ std::uint32_t words[];
    const int columns = sharedWidth * columnsPerLane;
    const int size = iteration.k * (columns + 1);
    for (int unit = int(blockIdx.x); unit < panels * shares; unit += int(gridDim.x)) {
        for (int index = int(threadIdx.x); index < 2 * size; index += threads)
            words[index] = 0;
        __syncthreads();
        const SharedSums shared{words, words + size, unit % panels * columns, columns};
        const MovePanel panel(iteration, sums, shared.firstColumn, sharedWidth);
        const std::uint32_t count = iteration.record->moves;
        for (std::uint32_t first = (unit / panels * (threads / 32) + warpInBlock()) * panel.moves();
             first < count; first += shares * (threads / 32) * panel.moves())
            panel.apply(first, shared);
        __syncthreads();
        shared.addTo(global, iteration.k);
        __syncthreads();
    }
}

__global__ void __launch_bounds__(finishThreads)
    finishKernel(Iteration iteration, DeviceSums sums, Continuation next) {
    if (enter(iteration))
        finish(iteration, sums, next);
    else
        iteration.record[1].halted = 1;
}

} // namespace

void applyMoves(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums) {
    if (sums.format.isWeighted) {
        applyWeightedMoves(gpu, iteration, sums);
        return;
    }
    const Matrix& matrix = iteration.matrix;
    const int width = lanesPerRow(matrix.columns);
    const auto bytesFor = [&](int lanes) {
        return std::size_t(iteration.k) * (lanes * columnsPerLane + 1) * sizeof(std::int64_t);
    };
    // A panel narrower than a 32-byte sector would read the rows several times over.
    int sharedWidth = width;
    while (sharedWidth > 0 && bytesFor(sharedWidth) > std::size_t(gpu.sharedBytes()))
        sharedWidth = sharedWidth > 2 ? sharedWidth / 2 : 0;
    const std::size_t bytes = sharedWidth > 0 ? bytesFor(sharedWidth) : 0;
    allowSharedBytes(gpu, applyKernel, bytes);

    const std::int64_t mostLanes =
        divideUp(matrix.rows, movesPerLane) * width * panelCount(matrix.columns, width);
    const int grid = gpu.grid(divideUp(mostLanes, threads), threads, 1);
    launchChained(gpu, {grid, threads, bytes}, applyKernel, iteration, sums, width, sharedWidth);
}

void finishIteration(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums,
                     const Continuation& next) {
    const std::int64_t values = std::int64_t(iteration.k) * iteration.matrix.columns;
    const int grid = gpu.grid(divideUp(values, finishThreads), finishThreads, 4);
    launchChained(gpu, {grid, finishThreads}, finishKernel, iteration, sums, next);
}

} // namespace lloydscope::cuda
