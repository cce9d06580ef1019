#include "core/cuda/seeding/DeviceSeeding.h"

#include "core/cuda/runtime/RowPasses.h"
#include "core/cuda/search/Distances.cuh"
#include "core/cuda/search/MmaTile.cuh"
#include "core/cuda/search/ScreenJudge.cuh"

#include <algorithm>
#include <numeric>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;
constexpr int drawThreads = 1024;

using DrawOffsets = std::array<std::uint64_t, SeedDistances::maxCandidates>;

__device__ std::uint64_t share(const SeedState& state, std::int64_t row, double distance) {
    return seedWeight(weighted(distance, state.matrix.weights, row), state.scale);
}

// A warp per chunk.
__global__ void weighKernel(SeedState state) {
    const std::int64_t chunk = threadInGrid() / 32;
    const std::int64_t end = min(state.matrix.rows, (chunk + 1) * chunkRows);
    std::uint64_t weight = 0;
#pragma unroll 8
    for (std::int64_t row = chunk * chunkRows + lane(); row < end; row += 32)
        weight += share(state, row, state.distances[row]);
    weight = sumOverLanes(weight);
    if (lane() == 0 && chunk * chunkRows < state.matrix.rows)
        state.chunkWeights[chunk] = weight;
}

struct Landing {
    std::int64_t index;
    std::uint64_t remainder;
};

/// The whole block finds the first of `count` weights at which their running total exceeds
/// `offset`.
template <typename Weight>
__device__ Landing land(std::int64_t count, std::uint64_t offset, Weight weightOf) {
    __shared__ std::uint64_t warpTotals[drawThreads / 32];
    __shared__ Landing landing;
    const std::int64_t span = divideUp(count, drawThreads);
    const std::int64_t first = threadIdx.x * span;
    std::uint64_t own = 0;
    for (std::int64_t index = first; index < min(count, first + span); ++index)
        own += weightOf(index);

    std::uint64_t through = sumThroughLane(own);
    if (lane() == 31)
        warpTotals[warpInBlock()] = through;
    __syncthreads();
    through += sumOverLanes(lane() < warpInBlock() ? warpTotals[lane()] : 0);

    if (through - own <= offset && offset < through) {
        Landing found{first, offset - (through - own)};
        for (std::uint64_t weight = 0; (weight = weightOf(found.index)) <= found.remainder;
             ++found.index)
            found.remainder -= weight;
        landing = found;
    }
    __syncthreads();
    return landing;
}

// A block per offset finds the chunk, then the row in it.
__global__ void __launch_bounds__(drawThreads)
    drawKernel(SeedState state, const __grid_constant__ DrawOffsets offsets, float* values) {
    const Matrix& matrix = state.matrix;
    const Landing chunk = land(divideUp(matrix.rows, chunkRows), offsets[blockIdx.x],
                               [&](std::int64_t index) { return state.chunkWeights[index]; });
    const std::int64_t first = chunk.index * chunkRows;
    const Landing row = land(min(matrix.rows - first, std::int64_t(chunkRows)), chunk.remainder,
                             [&](std::int64_t index) {
                                 return share(state, first + index, state.distances[first + index]);
                             });
    for (int column = int(threadIdx.x); column < matrix.columns; column += drawThreads)
        values[std::int64_t(blockIdx.x) * matrix.columns + column] =
            loadValue(matrix, first + row.index, column);
}

/// Gathers the pairs of a row and a candidate that could not be ruled out, and measures them
/// exactly once there are enough to keep a warp busy.
template <typename Row>
class Trials {
    struct Pair {
        std::uint32_t row;
        int candidate;
    };
    static constexpr int queueSize = 96;

public:
    struct Storage {
        Pair pairs[threads / 32 * queueSize];
    };

    __device__ Trials(const SeedState& state, Storage& storage)
        : m_state(state), m_queue(storage.pairs) {}

    /// All lanes call, each with a bit for every candidate that may be nearer to its row.
    __device__ void add(std::uint32_t row, unsigned candidates) {
        for (; __any_sync(allLanes, candidates != 0); candidates &= candidates - 1) {
            m_queue.push(candidates != 0, {row, __ffs(int(candidates)) - 1});
            if (m_queue.isFull())
                measure();
        }
    }

    /// Must end the kernel.
    __device__ void flush() {
        measure();
        for (int candidate = 0; candidate < m_state.candidateCount; ++candidate) {
            const std::uint64_t gain = sumOverLanes(m_gains[candidate]);
            if (lane() == 0 && gain != 0)
                atomicAdd64(m_state.gains + candidate, gain);
        }
    }

private:
    __device__ void measure() {
        const int columns = m_state.matrix.columns;
        m_queue.drain([&](int /*place*/, const Pair& pair) {
            const double before = m_state.distances[pair.row];
            const double after = fetchExactDistance<Row>(
                m_state.matrix, pair.row,
                m_state.candidates + std::int64_t(pair.candidate) * columns);
            if (after < before) {
                m_gains[pair.candidate] +=
                    share(m_state, pair.row, before) - share(m_state, pair.row, after);
                atomicOr(m_state.improvements + pair.row, 1U << pair.candidate);
            }
        });
    }

    const SeedState& m_state;
    WarpQueue<Pair, queueSize> m_queue;
    std::uint64_t m_gains[SeedDistances::maxCandidates] = {};
};

// A thread per row rules candidates out by float32 differences.
template <typename Row>
__global__ void __launch_bounds__(threads, 4)
    directKernel(const __grid_constant__ SeedState state, RowSet range) {
    __shared__ typename Trials<Row>::Storage storage;
    Trials<Row> trials(state, storage);
    const Matrix& matrix = state.matrix;
    const Matrix candidates{state.candidates, state.candidateCount, matrix.columns};
    const DirectBound bound(matrix.columns);
    const std::uint32_t end = range.first + range.capacity;
    for (std::uint32_t row = range.first + threadInGrid(); row - lane() < end;
         row += threadsInGrid()) {
        unsigned open = 0;
        if (row < end) {
            const float reach = __double2float_ru(state.distances[row]);
            for (int candidate = 0; candidate < state.candidateCount; ++candidate) {
                const float sum = directDistance(rowOf<Row>(matrix, row),
                                                 candidates.row<float>(candidate), matrix.columns);
                open |= bound.lower(sum) < reach ? 1U << candidate : 0;
            }
        }
        trials.add(row, open);
    }
    trials.flush();
}

// A warp scores 32 rows against all candidates in one tile. Lane i works out row i's limit.
template <typename Row>
__global__ void __launch_bounds__(threads, 2)
    screenKernel(const __grid_constant__ SeedState state, RowSet range, HalfRows rows,
                 HalfCentroids candidates) {
    using Tile = MmaTile<SeedDistances::maxCandidates / 8>;
    __shared__ typename Trials<Row>::Storage storage;
    Trials<Row> trials(state, storage);
    const CentroidNorms worst = *candidates.norms;
    const double frameSquared = double(rows.frame.scale) * rows.frame.scale;
    const std::uint32_t size = range.capacity;
    for (std::uint32_t position = threadInGrid(); position - lane() < size;
         position += threadsInGrid()) {
        const std::uint32_t place = min(position, size - 1);
        const std::uint32_t row = range.first + (state.backwards ? size - 1 - place : place);
        const double distance = state.distances[row];
        const RowNorms norms = rows.norms[row];
        Tile tile(rows, row);
        tile.score<4, true>(candidates, 0);

        const float limit = ScreenBound(norms, worst, state.matrix.columns)
                                .scoreLimit(sqrtf(__double2float_ru(distance * frameSquared)));
        unsigned open = 0;
#pragma unroll
        for (int own = 0; own < 4; ++own) {
            const float ownLimit = __shfl_sync(allLanes, limit, own, 4);
            unsigned within = 0;
#pragma unroll
            for (int place = 0; place < Tile::centroids / 4; ++place)
                within |= tile.at(own, place) <= ownLimit ? 1U << fragmentOffset(place) : 0;
            within <<= 2 * (lane() % 4);
            within |= __shfl_xor_sync(allLanes, within, 1);
            within |= __shfl_xor_sync(allLanes, within, 2);
            if (lane() % 4 == own)
                open = within;
        }
        trials.add(row,
                   position < size && distance > 0 ? open & ((1U << state.candidateCount) - 1) : 0);
    }
    trials.flush();
}

// A thread per row. A warp's rows lie in one chunk.
template <typename Row>
__global__ void __launch_bounds__(threads) acceptKernel(SeedState state, int candidate) {
    const Matrix& matrix = state.matrix;
    const std::uint32_t row = threadInGrid();
    const std::uint32_t improvements = row < matrix.rows ? state.improvements[row] : 0;
    if (!__any_sync(allLanes, improvements != 0))
        return;
    if (improvements != 0)
        state.improvements[row] = 0;
    std::uint64_t gain = 0;
    if ((improvements >> candidate & 1) != 0) {
        const double after = fetchExactDistance<Row>(
            matrix, row, state.candidates + std::int64_t(candidate) * matrix.columns);
        gain = share(state, row, state.distances[row]) - share(state, row, after);
        state.distances[row] = after;
    }
    gain = sumOverLanes(gain);
    if (lane() == 0 && gain != 0)
        atomicAdd64(state.chunkWeights + row / chunkRows, -gain);
}

} // namespace

DeviceSeeding::DeviceSeeding(Engine& engine, Gpu& gpu, DeviceRows& rows, const CudaTuning& tuning)
    : m_engine(engine),
      m_gpu(gpu),
      m_rows(rows),
      m_tuning(tuning),
      m_useScreen(rows.pool() == nullptr && canScreen(gpu, tuning, engine.columns()) &&
                  (engine.columns() > fewColumns || tuning.kernel != CudaKernel::Auto)) {}

void DeviceSeeding::begin(const Matrix& firstSeed, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    m_trials = 0;
    std::byte* scratch = m_rows.scratch(matrix.rows * (sizeof(double) + sizeof(std::uint32_t)));
    m_state = {matrix, reinterpret_cast<double*>(scratch),
               reinterpret_cast<std::uint32_t*>(scratch + matrix.rows * sizeof(double)),
               m_chunkWeights.resize(divideUp(matrix.rows, chunkRows))};
    check(cudaMemsetAsync(m_state.improvements, 0, matrix.rows * sizeof(std::uint32_t),
                          m_gpu.stream()));
    m_rows.measure(m_candidates.assign(floatsOf(firstSeed)), nullptr, false, m_state.distances,
                   monitor);
    m_gpu.finish(monitor);
}

double DeviceSeeding::largest(Weights weights) {
    m_gpu.select();
    findChunkMaxima(m_gpu, m_state.distances, m_state.matrix.weights, weights, m_state.matrix.rows,
                    m_chunkMaxima.resize(m_chunkWeights.size()));
    return std::ranges::max(m_chunkMaxima.read());
}

std::uint64_t DeviceSeeding::weighRows(double scale) {
    m_gpu.select();
    m_state.scale = scale;
    const int grid = int(divideUp(std::ssize(m_chunkWeights), threads / 32));
    weighKernel<<<grid, threads, 0, m_gpu.stream()>>>(m_state);
    checkLaunch();
    const std::vector<std::uint64_t> weights = m_chunkWeights.read();
    return std::reduce(weights.begin(), weights.end());
}

HostMatrix DeviceSeeding::drawRows(std::span<const std::uint64_t> offsets) {
    m_gpu.select();
    queueDraw(offsets);
    return readPoints(m_candidates, m_state.matrix.columns);
}

std::vector<std::uint64_t> DeviceSeeding::tryCandidates(const Matrix& candidates,
                                                        Monitor& monitor) {
    m_gpu.select();
    m_candidates.assign(floatsOf(candidates));
    queueTrial(monitor);
    return readGains();
}

Trial DeviceSeeding::drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor) {
    m_gpu.select();
    queueDraw(offsets);
    queueTrial(monitor);
    return {readPoints(m_candidates, m_state.matrix.columns), readGains()};
}

void DeviceSeeding::queueDraw(std::span<const std::uint64_t> offsets) {
    DrawOffsets drawn{};
    std::ranges::copy(offsets, drawn.begin());
    float* values = m_candidates.resize(offsets.size() * m_state.matrix.columns);
    drawKernel<<<int(offsets.size()), drawThreads, 0, m_gpu.stream()>>>(m_state, drawn, values);
    checkLaunch();
}

std::vector<std::uint64_t> DeviceSeeding::readGains() const {
    std::vector<std::uint64_t> gains(m_state.candidateCount);
    m_gains.read(0, gains);
    return gains;
}

void DeviceSeeding::queueTrial(Monitor& monitor) {
    const int columns = m_state.matrix.columns;
    const int count = int(m_candidates.size() / columns);
    m_state.candidates = m_candidates.data();
    m_state.candidateCount = count;
    m_state.backwards = !m_state.backwards;
    // The word after the gains holds the screen's CentroidNorms, which also start at 0.
    m_state.gains = m_gains.fill(count + 1, 0);
    // The first candidates win so many rows that float64 sets the pace, which is slow on most GPUs.
    const bool slow = !m_useScreen || ++m_trials <= 32;
    const std::int64_t slice = slow ? 1 << 27 : m_state.matrix.size();
    if (m_useScreen) {
        const HalfRows& rows = m_rows.halfRows(monitor);
        HalfCentroids half = m_halfCandidates.reserve(HalfCentroids::Layout::Mma, count,
                                                      SeedDistances::maxCandidates, columns);
        half.norms = reinterpret_cast<CentroidNorms*>(m_state.gains + count);
        convertCentroids(m_gpu, m_state.candidates, columns, rows.frame, half, nullptr);
        m_rows.forEachSlice(slice, monitor, [&](const Matrix&, RowSet range) {
            const auto kernel =
                m_state.matrix.isNarrow() ? screenKernel<NarrowRow> : screenKernel<FloatRow>;
            const int grid = m_gpu.grid(divideUp(range.capacity, threads), threads, 2);
            kernel<<<grid, threads, 0, m_gpu.stream()>>>(m_state, range, rows, half);
            checkLaunch();
        });
    } else {
        m_rows.forEachSlice(slice, monitor, [&](const Matrix& staged, RowSet range) {
            SeedState state = m_state;
            state.matrix = staged;
            const auto kernel =
                staged.isNarrow() ? directKernel<NarrowRow> : directKernel<FloatRow>;
            const int grid = m_gpu.grid(divideUp(range.capacity, threads), threads, 4);
            kernel<<<grid, threads, 0, m_gpu.stream()>>>(state, range);
            checkLaunch();
        });
    }
}

void DeviceSeeding::acceptCandidate(int index, Monitor& /*monitor*/) {
    m_gpu.select();
    const auto kernel =
        m_state.matrix.isNarrow() ? acceptKernel<NarrowRow> : acceptKernel<FloatRow>;
    const int grid = int(divideUp(m_state.matrix.rows, threads));
    kernel<<<grid, threads, 0, m_gpu.stream()>>>(m_state, index);
    checkLaunch();
}

Proposer DeviceSeeding::beginProposals(const ProposalPlan& plan, Monitor& monitor) {
    m_gpu.select();
    m_proposals = std::make_unique<DeviceProposals>(m_gpu, m_rows, m_tuning, plan, monitor);
    return [this](std::span<const std::uint64_t> offsets, const Matrix& seeds, Monitor& progress) {
        m_gpu.select();
        std::vector<Proposal> proposals = m_proposals->propose(offsets, seeds, progress);
        if (m_rows.pool() != nullptr)
            measureProposals(m_engine, proposals, seeds, progress);
        return proposals;
    };
}

} // namespace lloydscope::cuda
