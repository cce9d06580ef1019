#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/search/Distances.cuh"
#include "core/cuda/search/ScreenJudge.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;
constexpr int queueSize = 64;
constexpr int heldPerLane = 12;

/// A warp's view of one ambiguous row's candidates. All lanes make each call.
class Candidates {
public:
    /// `storage` is shared memory for queueSize numbers per warp.
    __device__ Candidates(const Screen& screen, std::uint32_t position, int* storage)
        : m_words(screen.ambiguous.candidatesOf(position)),
          m_mask(screen.ambiguous.mask),
          m_members(screen.centroids.members),
          m_k(screen.query.k),
          m_queue(storage + std::size_t(warpInBlock()) * queueSize) {
#pragma unroll
        for (int own = 0; own < wordsPerLane; ++own)
            m_bits[own] = 32 * own + lane() < m_mask.words ? m_words[32 * own + lane()] : 0;
    }

    /// Leaves the mask clear for the next search.
    __device__ void clear() const {
#pragma unroll
        for (int own = 0; own < wordsPerLane; ++own) {
            if (m_bits[own] != 0)
                m_words[32 * own + lane()] = 0;
        }
    }

    __device__ int count() const {
        int bits = 0;
#pragma unroll
        for (const std::uint32_t word : m_bits)
            bits += __popc(word);
        return sumOverLanes(bits) << m_mask.shift;
    }

    /// Calls `use(present, cluster)` in all lanes at once, with the same candidate in each aligned
    /// group of `width` lanes.
    template <typename Use>
    __device__ void forEach(int width, const Use& use) const {
        int size = 0;
        const auto drain = [&] {
            __syncwarp();
            const int items = size << m_mask.shift;
            for (int first = 0; first < items; first += 32 / width) {
                const int item = min(first + lane() / width, items - 1);
                const int place = (m_queue[item >> m_mask.shift] << m_mask.shift) +
                                  (item & ((1 << m_mask.shift) - 1));
                use(first + lane() / width < items && place < m_k,
                    int(m_members[min(place, m_k - 1)]));
            }
            __syncwarp();
            size = 0;
        };
        static_assert(wordsPerLane == 4);
        std::uint64_t low = std::uint64_t(m_bits[1]) << 32 | m_bits[0];
        std::uint64_t high = std::uint64_t(m_bits[3]) << 32 | m_bits[2];
        for (unsigned lanes = allLanes; lanes != 0;) {
            lanes = __ballot_sync(allLanes, (low | high) != 0);
            if ((low | high) != 0) {
                const int bit =
                    low != 0 ? __ffsll(std::int64_t(low)) - 1 : __ffsll(std::int64_t(high)) + 63;
                m_queue[size + __popc(lanes & ((1U << lane()) - 1))] =
                    (bit / 32 * 32 + lane()) * 32 + bit % 32;
                high &= low != 0 ? high : high - 1;
                low &= low - 1;
            }
            size += __popc(lanes);
            if (lanes == 0 || size > queueSize - 32)
                drain();
        }
    }

private:
    static constexpr int wordsPerLane = 4;

    std::uint32_t* m_words;
    CandidateMask m_mask;
    const RowSet& m_members;
    int m_k;
    int* m_queue;
    std::uint32_t m_bits[wordsPerLane];
};

/// A row of which each aligned group of `width` lanes holds the start in registers. All those loads
/// are under way at once, and serve every candidate.
template <typename Row>
class HeldRow {
public:
    __device__ HeldRow(Row row, int columns, int width)
        : m_row(row), m_columns(columns), m_width(width) {
#pragma unroll
        for (int own = 0; own < heldPerLane; ++own)
            m_values[own] = loadValue(row, min(column(own), columns - 1));
    }

    __device__ Row row() const { return m_row; }

    /// The squared distance from float32 differences. All lanes call.
    __device__ float distanceTo(const float* centroid) const {
        float others[heldPerLane];
#pragma unroll
        for (int own = 0; own < heldPerLane; ++own)
            others[own] = column(own) < m_columns ? centroid[column(own)] : m_values[own];
        float sum = 0;
#pragma unroll
        for (int own = 0; own < heldPerLane; ++own)
            sum = addDirectTerm(sum, m_values[own], others[own]);
#pragma unroll 8
        for (int rest = column(heldPerLane); rest < m_columns; rest += m_width)
            sum = addDirectTerm(sum, loadValue(m_row, rest), centroid[rest]);
        return sumOverLanes(sum, m_width);
    }

private:
    __device__ int column(int own) const { return (lane() & (m_width - 1)) + own * m_width; }

    Row m_row;
    int m_columns;
    int m_width;
    float m_values[heldPerLane];
};

/// Float32 differences decide all but near ties, and exactDistance those. `width` lanes share a
/// candidate.
template <typename Row>
__device__ int nearestAmong(const Candidates& candidates, const HeldRow<Row>& held,
                            const Matrix& centroids, int width) {
    const int columns = centroids.columns;
    Ranking ranking{infinity, infinity, 0};
    candidates.forEach(width, [&](bool present, int cluster) {
        const float sum = held.distanceTo(centroids.row<float>(cluster));
        if (present && lane() % width == 0)
            ranking.add(sum, cluster);
    });
    ranking.mergeOverLanes(32);
    if (DirectBound(columns).margin(ranking) > 0)
        return ranking.index;

    double least = DBL_MAX;
    int label = 0;
    candidates.forEach(1, [&](bool present, int cluster) {
        if (!present)
            return;
        const double distance =
            loadExactDistance(held.row(), centroids.row<float>(cluster), columns);
        if (distance < least || (distance == least && cluster < label)) {
            least = distance;
            label = cluster;
        }
    });
    leastOverLanes(least, label, 32);
    return label;
}

// A warp per ambiguous row, so that a long list of candidates costs only its length.
template <typename Row, int Width>
__global__ void __launch_bounds__(threads, 8) recheckKernel(const __grid_constant__ Screen screen) {
    const Query& query = screen.query;
    const AmbiguousRows& ambiguous = screen.ambiguous;
    if (!enter(query))
        return;
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    __shared__ int queues[threads / 32 * queueSize];
    LabelWriter writer(query, moves);
    const Matrix centroids{query.centroids, query.k, query.matrix.columns};

    const std::uint32_t size = ambiguous.rows.size();
    for (std::uint32_t position = threadInGrid() / 32; position < size;
         position += threadsInGrid() / 32) {
        const std::uint32_t row = ambiguous.rows[position];
        const HeldRow<Row> held(rowOf<Row>(query.matrix, row), query.matrix.columns, Width);
        const Candidates candidates(screen, position, queues);
        const int before = query.labels[row];
        const int count = candidates.count();
        candidates.clear();
        // The tiled kernel measures a pair in about a quarter of the time.
        if (count == 0 || count > max(64, query.k / 4)) {
            if (lane() == 0)
                leaveOver(ambiguous, row);
            continue;
        }
        if (count > 64 && __any_sync(allLanes, *query.abort) != 0) {
            query.record->halted = 1;
            return;
        }
        const int label = nearestAmong(candidates, held, centroids, Width);
        writer.write(lane() == 0, row, before, label, 0);
    }
    writer.flush();
}

template <typename Row>
auto recheckKernelFor(int columns) {
    return columns <= 4 * heldPerLane    ? recheckKernel<Row, 4>
           : columns <= 16 * heldPerLane ? recheckKernel<Row, 16>
                                         : recheckKernel<Row, 32>;
}

// A thread per move. A row that was listed twice gets the same label twice.
__global__ void __launch_bounds__(threads) relabelKernel(Query query) {
    for (std::uint32_t place = threadInGrid(); place < query.record->moves;
         place += threadsInGrid()) {
        const LoggedMove move = query.log.read(place);
        query.labels[move.row] = move.to;
    }
}

} // namespace

void relabel(const Gpu& gpu, const Query& query, std::int64_t mostMoves) {
    const int grid = gpu.grid(divideUp(mostMoves, threads), threads, 8);
    relabelKernel<<<grid, threads, 0, gpu.stream()>>>(query);
    checkLaunch();
}

void recheck(const Gpu& gpu, const Screen& screen) {
    const int grid = gpu.grid(divideUp(screen.ambiguous.rows.capacity, threads / 32), threads, 8);
    const Matrix& matrix = screen.query.matrix;
    launchChained(gpu, {grid, threads},
                  matrix.isNarrow() ? recheckKernelFor<NarrowRow>(matrix.columns)
                                    : recheckKernelFor<FloatRow>(matrix.columns),
                  screen);
}

} // namespace lloydscope::cuda
