#include "core/cuda/Launch.cuh"
#include "core/cuda/Update.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 512;
constexpr int sharedSumBytes = 48 << 10;

/// With few clusters, all blocks would queue for the same addresses. So each sums limb 0 and the
/// counts in shared memory first, whose atomics are 32 bits wide.
struct SharedSums {
    std::uint32_t* low;
    std::uint32_t* high;
    int columns;

    __device__ void add(int cluster, int column, std::int64_t amount) const {
        const int index = cluster * (columns + 1) + column;
        const auto lowPart = std::uint32_t(amount);
        const std::uint32_t carry = atomicAdd(low + index, lowPart) + lowPart < lowPart ? 1 : 0;
        if (const std::uint32_t highPart = std::uint32_t(amount >> 32) + carry; highPart != 0)
            atomicAdd(high + index, highPart);
    }
};

// `width` lanes share a moved row, and each lane has eight loads in flight.
template <bool Shared>
__global__ void __launch_bounds__(threads, 2)
    applyKernel(Iteration iteration, DeviceSums sums, int width) {
    if (!enter(iteration))
        return;
    const MoveGrid grid(iteration, width);
    if (std::int64_t(blockIdx.x) * (threads / 32) >= grid.items)
        return;
    const int columns = iteration.matrix.columns;
    const GlobalSums global{sums, columns};
    if constexpr (Shared) {
        extern __shared__ std::uint32_t words[];
        const int size = iteration.k * (columns + 1);
        for (int index = int(threadIdx.x); index < 2 * size; index += threads)
            words[index] = 0;
        __syncthreads();
        applyItems(iteration, sums, grid, SharedSums{words, words + size, columns});
        __syncthreads();
        for (int index = int(threadIdx.x); index < size; index += threads) {
            const auto amount =
                std::int64_t(std::uint64_t(words[size + index]) << 32 | words[index]);
            if (amount != 0)
                global.add(index / (columns + 1), index % (columns + 1), amount);
        }
    } else {
        applyItems(iteration, sums, grid, global);
    }
}

constexpr int finishThreads = 256;

__global__ void __launch_bounds__(finishThreads)
    finishKernel(Iteration iteration, DeviceSums sums, Continuation next) {
    if (enter(iteration))
        finish(iteration, sums, next);
    else
        iteration.record[1].halted = 1;
}

} // namespace

void applyMoves(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums) {
    const Matrix& matrix = iteration.matrix;
    const int width = lanesPerMove(matrix.columns);
    const std::int64_t mostLanes =
        divideUp(matrix.rows, movesPerLane) * roundUp(matrix.columns, width);
    const int grid = gpu.grid(divideUp(mostLanes, threads), threads, 2);
    const std::size_t bytes = std::size_t(iteration.k) * (matrix.columns + 1) * 8;
    if (bytes <= sharedSumBytes)
        launchChained(gpu, {grid, threads, bytes}, applyKernel<true>, iteration, sums, width);
    else
        launchChained(gpu, {grid, threads}, applyKernel<false>, iteration, sums, width);
}

void finishIteration(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums,
                     const Continuation& next) {
    const std::int64_t values = std::int64_t(iteration.k) * iteration.matrix.columns;
    const int grid = gpu.grid(divideUp(values, finishThreads), finishThreads, 2);
    launchChained(gpu, {grid, finishThreads}, finishKernel, iteration, sums, next);
}

} // namespace lloydscope::cuda
