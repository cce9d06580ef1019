#include "core/cuda/MmaTile.cuh"
#include "core/cuda/ScreenJudge.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;
constexpr int groupWidth = 8;

/// Shows the scores of the centroids [first, end) to the readers of the quad's four rows.
template <int Blocks, typename Reader>
__device__ void scan(const Screen& screen, std::uint32_t row, int first, int end,
                     Reader (&readers)[4]) {
    MmaTile<Blocks> tile(screen.rows, row);
    for (; first < end; first += tile.centroids) {
        tile.template score<Blocks <= 4 ? 2 : 1>(screen.centroids, first);
#pragma unroll
        for (int own = 0; own < 4; ++own) {
#pragma unroll
            for (int group = 0; group < 2 * Blocks; group += groupWidth) {
                float scores[groupWidth];
#pragma unroll
                for (int place = 0; place < groupWidth; ++place)
                    scores[place] = tile.at(own, group + place);
                readers[own].add(scores, first + fragmentOffset(group) + 2 * (lane() % 4));
            }
        }
    }
}

// A warp takes 32 rows through all centroids, and each lane then judges one of them. With few
// centroids the kernel waits for memory, so the next 32 rows are already on their way.
template <int Blocks, int PerMultiprocessor>
__global__ void __launch_bounds__(threads, PerMultiprocessor)
    screenKernel(const __grid_constant__ Screen screen, RowSet rows) {
    const std::uint32_t size = rows.size();
    if (screen.iteration.record->halted != 0 || size == 0)
        return;
    __shared__ ScreenJudge::Storage<threads> storage;
    ScreenJudge judge(screen, storage);

    const std::uint32_t step = threadsInGrid();
    std::uint32_t position = threadInGrid();
    std::uint32_t row = rows[min(position, size - 1)];
    std::uint32_t nextRow = rows[min(position + step, size - 1)];
    for (; position - lane() < size; position += step) {
        prefetchRow(screen.rows, nextRow);
        const std::uint32_t laterRow = rows[min(position + 2 * step, size - 1)];
        const RowNorms norms = screen.rows.norms[row];
        const int before = screen.iteration.labels[row];

        Ranker<groupWidth> rankers[4];
        scan<Blocks>(screen, row, 0, screen.centroids.k, rankers);
        Ranking ranking{};
#pragma unroll
        for (int own = 0; own < 4; ++own) {
            const Ranking merged = rankers[own].ranking();
            if (lane() % 4 == own)
                ranking = merged;
        }
        judge.judge(position < size, row, before, norms, ranking);
        row = nextRow;
        nextRow = laterRow;
    }
    judge.flush();
}

// A warp takes 32 doubtful rows through a part of the centroids.
__global__ void __launch_bounds__(threads, 3) collectKernel(const __grid_constant__ Screen screen) {
    if (screen.iteration.record->halted != 0)
        return;
    constexpr int blocks = 8;
    constexpr int tile = MmaTile<blocks>::centroids;
    const std::uint32_t size = screen.doubts.rows.size();
    const std::uint32_t rowTiles = (size + 31) / 32;
    const std::uint32_t warps = threadsInGrid() / 32;
    const WorkSplit split(rowTiles, (screen.centroids.k + tile - 1) / tile, 4 * warps);
    for (std::uint32_t item = threadInGrid() / 32; item < rowTiles * split.parts; item += warps) {
        const std::uint32_t position = item % rowTiles * 32 + lane();
        Collector<groupWidth> collectors[4];
#pragma unroll
        for (int own = 0; own < 4; ++own)
            collectors[own].begin(screen.doubts, position / 4 * 4 + own, size);
        const int first = int(item / rowTiles) * split.tilesPerPart * tile;
        scan<blocks>(screen, screen.doubts.rows[min(position, size - 1)], first,
                     min(first + split.tilesPerPart * tile, screen.centroids.k), collectors);
    }
}

template <int Blocks, int PerMultiprocessor>
void launchScreen(const Gpu& gpu, const Screen& screen, RowSet rows) {
    const int grid = gpu.grid(divideUp(rows.capacity, threads), threads, PerMultiprocessor);
    screenKernel<Blocks, PerMultiprocessor><<<grid, threads, 0, gpu.stream()>>>(screen, rows);
    checkLaunch();
}

} // namespace

void screenWithMma(const Gpu& gpu, const Screen& screen, RowSet rows) {
    if (screen.centroids.k <= 32)
        launchScreen<4, 4>(gpu, screen, rows);
    else
        launchScreen<8, 3>(gpu, screen, rows);
}

void collectWithMma(const Gpu& gpu, const Screen& screen) {
    const std::int64_t work =
        divideUp(screen.doubts.rows.capacity, threads) * divideUp(screen.centroids.k, 64);
    collectKernel<<<gpu.grid(work, threads, 3), threads, 0, gpu.stream()>>>(screen);
    checkLaunch();
}

} // namespace lloydscope::cuda
