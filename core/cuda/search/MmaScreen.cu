#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/search/MmaTile.cuh"
#include "core/cuda/search/ScreenJudge.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;
constexpr int groupWidth = 8;

enum class Rivals { OneTile, All, Movers };

/// Shows the scores of the centroids [first, end) to the readers of the quad's four rows.
template <int Blocks, typename Reader>
__device__ void scan(const HalfRows& rows, const HalfCentroids& centroids, std::uint32_t row,
                     int first, int end, Reader (&readers)[4]) {
    MmaTile<Blocks> tile(rows, row);
    for (; first < end; first += tile.centroids) {
        tile.template score<Blocks <= 4 ? 2 : 1>(centroids, first);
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

/// All lanes call, and each gets the ranking of its own row among the first `places` rivals.
template <int Blocks>
__device__ Ranking rank(const Screen& screen, std::uint32_t row, int places) {
    Ranker<groupWidth> rankers[4];
    scan<Blocks>(screen.rows, screen.rivals, row, 0, places, rankers);
    Ranking ranking{};
#pragma unroll
    for (int own = 0; own < 4; ++own) {
        const Ranking merged = rankers[own].ranking();
        if (lane() % 4 == own)
            ranking = merged;
    }
    return ranking;
}

// A warp takes 32 rows through all centroids.
__global__ void __launch_bounds__(threads, 3)
    rankKernel(const __grid_constant__ Screen screen, RowSet rows, Ranking* rankings) {
    const std::uint32_t position = threadInGrid();
    if (!enter(screen.query) || position - lane() >= rows.capacity)
        return;
    const Ranking ranking = rank<8>(screen, rows[min(position, rows.capacity - 1)], screen.query.k);
    if (position < rows.capacity)
        rankings[position] = ranking;
}

// A warp takes 32 rows through all centroids, and each lane then judges one of them. Where they
// fit in one tile, no ranking is held while rows are loaded, which leaves room for more warps.
template <int Blocks, int PerMultiprocessor, Rivals Scored>
__global__ void __launch_bounds__(threads, PerMultiprocessor)
    screenKernel(const __grid_constant__ Screen screen, RowSet rows) {
    if (!enter(screen.query) || rows.size() == 0)
        return;
    const std::uint32_t size = rows.size();
    const int places = Scored == Rivals::OneTile ? 1 : screen.rivals.places();
    __shared__ ScreenJudge::Storage<threads> storage;
    ScreenJudge judge(screen, storage);

    const std::uint32_t step = threadsInGrid();
    std::uint32_t position = threadInGrid();
    std::uint32_t row = rows[min(position, size - 1)];
    for (; position - lane() < size; position += step) {
        const std::uint32_t nextRow = rows[min(position + step, size - 1)];
        const RowNorms norms = screen.rows.norms[row];
        const int before = screen.query.labels[row];

        const Ranking ranking = rank<Blocks>(screen, row, places);
        judge.judge<Scored == Rivals::Movers ? Met::Movers : Met::All>(position < size, row, before,
                                                                       norms, ranking);
        row = nextRow;
    }
    judge.flush();
}

// A warp takes 32 ambiguous rows through a part of the centroids.
__global__ void __launch_bounds__(threads, 3) collectKernel(const __grid_constant__ Screen screen) {
    if (!enter(screen.query))
        return;
    constexpr int blocks = 8;
    constexpr int tile = MmaTile<blocks>::centroids;
    const std::uint32_t size = screen.ambiguous.rows.size();
    const std::uint32_t rowTiles = (size + 31) / 32;
    const std::uint32_t warps = threadsInGrid() / 32;
    const WorkSplit split(rowTiles, (screen.query.k + tile - 1) / tile, 4 * warps);
    for (std::uint32_t item = threadInGrid() / 32; item < rowTiles * split.parts; item += warps) {
        const std::uint32_t position = item % rowTiles * 32 + lane();
        Collector<groupWidth> collectors[4];
#pragma unroll
        for (int own = 0; own < 4; ++own)
            collectors[own].begin(screen.ambiguous, position / 4 * 4 + own, size);
        const int first = int(item / rowTiles) * split.tilesPerPart * tile;
        scan<blocks>(screen.rows, screen.centroids, screen.ambiguous.rows[min(position, size - 1)],
                     first, min(first + split.tilesPerPart * tile, screen.query.k), collectors);
    }
}

template <int Blocks, int PerMultiprocessor, Rivals Scored>
void launchScreen(const Gpu& gpu, const Screen& screen, RowSet rows) {
    const int grid = gpu.grid(divideUp(rows.capacity, threads), threads, PerMultiprocessor);
    launchChained(gpu, {grid, threads}, screenKernel<Blocks, PerMultiprocessor, Scored>, screen,
                  rows);
}

} // namespace

void screenWithMma(const Gpu& gpu, const Screen& screen, RowSet rows) {
    if (screen.meetsOnlyMovers())
        launchScreen<8, 3, Rivals::Movers>(gpu, screen, rows);
    else if (screen.query.k <= 32)
        launchScreen<4, 4, Rivals::OneTile>(gpu, screen, rows);
    else if (screen.query.k <= 64)
        launchScreen<8, 3, Rivals::OneTile>(gpu, screen, rows);
    else
        launchScreen<8, 3, Rivals::All>(gpu, screen, rows);
}

void rankWithMma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings) {
    launchChained(gpu, {int(divideUp(rows.capacity, threads)), threads}, rankKernel, screen, rows,
                  static_cast<Ranking*>(rankings));
}

void collectWithMma(const Gpu& gpu, const Screen& screen) {
    const std::int64_t work =
        divideUp(screen.ambiguous.rows.capacity, threads) * divideUp(screen.query.k, 64);
    launchChained(gpu, {gpu.grid(work, threads, 3), threads}, collectKernel, screen);
}

} // namespace lloydscope::cuda
