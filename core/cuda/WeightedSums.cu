#include "core/cuda/Launch.cuh"
#include "core/cuda/Warp.cuh"
#include "core/cuda/WeightedSums.h"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

// A thread per value.
__global__ void __launch_bounds__(threads) squaresKernel(Matrix matrix, WideSum* total) {
    WideSum squares;
    for (std::int64_t index = threadInGrid(); index < matrix.size(); index += threadsInGrid())
        squares.addSquare(matrix.values[index], floatParts(matrix.weights[index / matrix.columns]));
    addOverBlock(*total, squares);
}

// A thread per value of a moved row, and one more for its weight, its count and its label.
__global__ void __launch_bounds__(threads) applyKernel(Iteration iteration, DeviceSums sums) {
    if (!enter(iteration))
        return;
    const SumFormat format = sums.format;
    const MoveLog log = iteration.log.from(iteration.record->logStart);
    const std::int64_t width = format.columns + 1;
    const std::int64_t count = iteration.record->moves * width;
    for (std::int64_t index = threadInGrid(); index < count; index += threadsInGrid()) {
        const LoggedMove move = log.read(index / width);
        const int column = int(index % width);
        const float weight = iteration.matrix.weights[move.row];
        const auto transfer = [&](int slot, std::int64_t amount) {
            atomicAdd64(sums.of(move.to) + slot, amount);
            if (move.from >= 0)
                atomicAdd64(sums.of(move.from) + slot, -amount);
        };
        if (column < format.columns) {
            format.splitWeighted(column, iteration.matrix.row(move.row)[column], weight, transfer);
        } else {
            format.split(column, floatParts(weight), transfer);
            transfer(format.slotCount - 1, 1);
            iteration.labels[move.row] = move.to;
        }
    }
}

} // namespace

void addWeightedSquares(const Gpu& gpu, const Matrix& matrix, WideSum* total) {
    const int grid = gpu.grid(divideUp(matrix.size(), threads), threads, 2);
    squaresKernel<<<grid, threads, 0, gpu.stream()>>>(matrix, total);
    checkLaunch();
}

void applyWeightedMoves(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums) {
    const int grid = gpu.grid(divideUp(iteration.matrix.size(), threads), threads, 4);
    launchChained(gpu, {grid, threads}, applyKernel, iteration, sums);
}

} // namespace lloydscope::cuda
