#include "core/cuda/lloyd/Update.h"

#include "core/cuda/lloyd/Update.cuh"
#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/runtime/Warp.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

// A thread per value of a moved row, and one more for its weight, its count and its label.
__global__ void __launch_bounds__(threads) weightedKernel(Query query, DeviceSums sums) {
    if (!enter(query))
        return;
    const SumFormat format = sums.format;
    const MoveLog log = query.log.from(query.record->logStart);
    const std::int64_t width = format.columns + 1;
    const std::int64_t count = query.record->moves * width;
    for (std::int64_t index = threadInGrid(); index < count; index += threadsInGrid()) {
        const LoggedMove move = log.read(index / width);
        const int column = int(index % width);
        const float weight = query.matrix.weights[move.row];
        const auto transfer = [&](int slot, std::int64_t amount) {
            atomicAdd64(sums.of(move.to) + slot, amount);
            if (move.from >= 0)
                atomicAdd64(sums.of(move.from) + slot, -amount);
        };
        if (column < format.columns) {
            format.splitWeighted(column, loadValue(query.matrix, move.row, column), weight,
                                 transfer);
        } else {
            format.split(column, floatParts(weight), transfer);
            transfer(format.slotCount - 1, 1);
            query.labels[move.row] = move.to;
        }
    }
}

// One thread.
__global__ void regroupKernel(SearchRecord* record, bool joins) {
    awaitEarlierKernels();
    const std::uint32_t all = record->logStart + record->moves;
    record->logStart = joins ? 0 : all;
    record->moves = joins ? all : 0;
}

// A thread per move.
__global__ void __launch_bounds__(threads) undoKernel(Query query) {
    const std::uint32_t count = query.record->logStart + query.record->moves;
    for (std::uint32_t place = threadInGrid(); place < count; place += threadsInGrid()) {
        const LoggedMove move = query.log.read(place);
        query.labels[move.row] = move.from;
    }
}

constexpr int applyThreads = 1024;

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
        for (int index = int(threadIdx.x); index < k * (columns + 1); index += applyThreads) {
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
template <typename Row>
__global__ void __launch_bounds__(applyThreads, 1)
    applyKernel(Query query, DeviceSums sums, int globalWidth, int sharedWidth) {
    if (!enter(query))
        return;
    const GlobalSums global{sums};
    const int panels = sharedWidth > 0 ? panelCount(query.matrix.columns, sharedWidth) : 1;
    const int shares = max(int(gridDim.x) / panels, 1);
    if (sharedWidth == 0 || query.record->moves / shares < 2U * query.k) {
        applyInGlobalMemory<Row>(query, sums, globalWidth);
        return;
    }
    extern __shared__ std::uint32_t words[];
    const int columns = sharedWidth * columnsPerLane;
    const int size = query.k * (columns + 1);
    for (int unit = int(blockIdx.x); unit < panels * shares; unit += int(gridDim.x)) {
        for (int index = int(threadIdx.x); index < 2 * size; index += applyThreads)
            words[index] = 0;
        __syncthreads();
        const SharedSums shared{words, words + size, unit % panels * columns, columns};
        const MovePanel<Row> panel(query, sums, shared.firstColumn, sharedWidth);
        const std::uint32_t count = query.record->moves;
        for (std::uint32_t first =
                 (unit / panels * (applyThreads / 32) + warpInBlock()) * panel.moves();
             first < count; first += shares * (applyThreads / 32) * panel.moves())
            panel.apply(first, shared);
        __syncthreads();
        shared.addTo(global, query.k);
        __syncthreads();
    }
}

__global__ void __launch_bounds__(threads)
    finishKernel(Query query, DeviceSums sums, Continuation next) {
    if (enter(query))
        finish(query, sums, next);
    else
        recordsFrom(query)[1].halted = 1;
}

} // namespace

void beginNextSlab(const Gpu& gpu, const Query& query) {
    launchChained(gpu, {1, 1}, regroupKernel, query.record, false);
}

void joinSlabs(const Gpu& gpu, const Query& query) {
    launchChained(gpu, {1, 1}, regroupKernel, query.record, true);
}

void undoLabels(const Gpu& gpu, const Query& query) {
    const int grid = gpu.grid(divideUp(query.matrix.rows, threads), threads, 4);
    undoKernel<<<grid, threads, 0, gpu.stream()>>>(query);
    checkLaunch();
}

void applyMoves(const Gpu& gpu, const Query& query, const DeviceSums& sums) {
    if (sums.format.isWeighted) {
        const int grid = gpu.grid(divideUp(query.matrix.size(), threads), threads, 4);
        launchChained(gpu, {grid, threads}, weightedKernel, query, sums);
        return;
    }
    const Matrix& matrix = query.matrix;
    const int width = lanesPerRow(matrix.columns);
    const auto bytesFor = [&](int lanes) {
        return std::size_t(query.k) * (lanes * columnsPerLane + 1) * sizeof(std::int64_t);
    };
    // A panel narrower than a 32-byte sector would read the rows several times over.
    int sharedWidth = width;
    while (sharedWidth > 0 && bytesFor(sharedWidth) > std::size_t(gpu.sharedBytes()))
        sharedWidth = sharedWidth > 2 ? sharedWidth / 2 : 0;
    const std::size_t bytes = sharedWidth > 0 ? bytesFor(sharedWidth) : 0;
    const auto kernel = matrix.isNarrow() ? applyKernel<NarrowRow> : applyKernel<FloatRow>;
    allowSharedBytes(gpu, kernel, bytes);

    const std::int64_t mostLanes =
        divideUp(matrix.rows, movesPerLane) * width * panelCount(matrix.columns, width);
    const int grid = gpu.grid(divideUp(mostLanes, applyThreads), applyThreads, 1);
    launchChained(gpu, {grid, applyThreads, bytes}, kernel, query, sums, width, sharedWidth);
}

void finishIteration(const Gpu& gpu, const Query& query, const DeviceSums& sums,
                     const Continuation& next) {
    const std::int64_t values = std::int64_t(query.k) * query.matrix.columns;
    const int grid = gpu.grid(divideUp(values, threads), threads, 4);
    launchChained(gpu, {grid, threads}, finishKernel, query, sums, next);
}

} // namespace lloydscope::cuda
