#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/search/WgmmaPipeline.cuh"

namespace lloydscope::cuda {
namespace {

using namespace wgmma;

static_assert(sizeof(Ranking) == rankingBytes);

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool hasWgmma = true;
#else
constexpr bool hasWgmma = false;
#endif

__device__ bool wgmmaCompiled = hasWgmma;

template <int TileCentroids>
__device__ void collect(Consumer<TileCentroids>& consumer, const Schedule<TileCentroids>& schedule,
                        const AmbiguousRows& ambiguous) {
    for (std::uint32_t index = blockIdx.x; index < schedule.items(); index += gridDim.x) {
        const Item item = schedule.item(index);
        Collector<Consumer<TileCentroids>::groupWidth> collectors[2];
        collectors[0].begin(ambiguous, consumer.position(item), schedule.size);
        collectors[1].begin(ambiguous, consumer.position(item) + 8, schedule.size);
        consumer.scan(item, collectors, [] {});
    }
}

template <int TileCentroids>
__device__ void rank(Consumer<TileCentroids>& consumer, const Schedule<TileCentroids>& schedule,
                     Ranking* rankings) {
    Ranker<Consumer<TileCentroids>::groupWidth> rankers[2];
    std::uint32_t position = schedule.size;
    const auto store = [&] {
        const Ranking upper = rankers[0].ranking();
        const Ranking lower = rankers[1].ranking();
        const std::uint32_t own = position + 8 * (lane() % 4);
        if (lane() % 4 < 2 && own < schedule.size)
            rankings[own] = lane() % 4 == 0 ? upper : lower;
        rankers[0] = rankers[1] = {};
    };
    for (std::uint32_t index = blockIdx.x; index < schedule.items(); index += gridDim.x) {
        const Item item = schedule.item(index);
        consumer.scan(item, rankers, store);
        position = consumer.position(item);
    }
    store();
}

// One block per multiprocessor: WgmmaPipeline.cuh has the roles. The first pass only stores
// rankings, because a consumer that waited for global memory to judge them would miss its turn.
template <int TileCentroids, bool Collect>
__global__ void __launch_bounds__(threads, 1)
    wgmmaKernel([[maybe_unused]] const __grid_constant__ Screen screen,
                [[maybe_unused]] RowSet rows, [[maybe_unused]] Ranking* rankings) {
    if constexpr (hasWgmma) {
        extern __shared__ __align__(1024) std::byte memory[];
        auto& shared = *reinterpret_cast<Shared<TileCentroids>*>(memory);
        if (!enter(screen.query))
            return;
        const HalfCentroids& centroids = Collect ? screen.centroids : screen.rivals;
        const Schedule<TileCentroids> schedule(centroids, rows, screen.windows.ofTiles, Collect);
        if (blockIdx.x >= schedule.items())
            return;
        if (threadIdx.x == 0)
            shared.init();
        __syncthreads();

        if (threadIdx.x < 128) {
            hopper::shrinkRegisters<72>();
            if (threadIdx.x < gatherThreads)
                gatherRows(shared, schedule, screen.rows);
            else if (threadIdx.x == gatherThreads)
                fetchCentroids(shared, schedule, centroids);
            else if (threadIdx.x == gatherThreads + 32)
                publishRows(shared, schedule);
        } else {
            hopper::growRegisters<216>();
            Consumer<TileCentroids> consumer(shared, schedule, screen.query.matrix.columns);
            if constexpr (Collect)
                collect(consumer, schedule, screen.ambiguous);
            else
                rank(consumer, schedule, rankings);
            consumer.finish();
        }
    }
}

constexpr int judgeThreads = 256;

// A thread per ranking.
template <Met What>
__global__ void __launch_bounds__(judgeThreads)
    judgeKernel(const __grid_constant__ Screen screen, RowSet rows, const Ranking* rankings) {
    if (!enter(screen.query))
        return;
    __shared__ ScreenJudge::Storage<judgeThreads> storage;
    ScreenJudge judge(screen, storage);
    const std::uint32_t size = rows.size();
    for (std::uint32_t position = threadInGrid(); position - lane() < size;
         position += threadsInGrid()) {
        const std::uint32_t own = min(position, size - 1);
        const std::uint32_t row = rows[own];
        const Ranking ranking = rankings[own];
        judge.judge<What>(
            position < size, row, screen.query.labels[row], screen.rows.norms[row], ranking,
            What == Met::Window ? screen.windows.ofTiles[own / windowRows] : Window{});
    }
    judge.flush();
}

template <int TileCentroids, bool Collect>
void launchTile(const Gpu& gpu, const Screen& screen, RowSet rows, Ranking* rankings) {
    const auto kernel = wgmmaKernel<TileCentroids, Collect>;
    constexpr int bytes = sizeof(Shared<TileCentroids>);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    launchChained(gpu, {gpu.multiprocessors(), threads, bytes}, kernel, screen, rows, rankings);
}

template <bool Collect>
void launch(const Gpu& gpu, const Screen& screen, RowSet rows, Ranking* rankings) {
    // The wide tile feeds the tensor cores better, unless too much of it is padding.
    const int k = screen.query.k;
    if (5 * roundUp(k, 128) < 4 * roundUp(k, 256))
        launchTile<128, Collect>(gpu, screen, rows, rankings);
    else
        launchTile<256, Collect>(gpu, screen, rows, rankings);
}

} // namespace

void rankWithWgmma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings) {
    launch<false>(gpu, screen, rows, static_cast<Ranking*>(rankings));
}

void screenWithWgmma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings) {
    auto* typed = static_cast<Ranking*>(rankings);
    launch<false>(gpu, screen, rows, typed);
    const int grid = gpu.grid(divideUp(rows.capacity, judgeThreads), judgeThreads, 6);
    const auto kernel = screen.windows.ofTiles != nullptr ? judgeKernel<Met::Window>
                        : screen.meetsOnlyMovers()        ? judgeKernel<Met::Movers>
                                                          : judgeKernel<Met::All>;
    launchChained(gpu, {grid, judgeThreads}, kernel, screen, rows, typed);
}

void collectWithWgmma(const Gpu& gpu, const Screen& screen) {
    launch<true>(gpu, screen, screen.ambiguous.rows, nullptr);
}

bool canRunWgmma() {
    bool compiled = false;
    check(cudaMemcpyFromSymbol(&compiled, wgmmaCompiled, sizeof compiled));
    return compiled;
}

} // namespace lloydscope::cuda
