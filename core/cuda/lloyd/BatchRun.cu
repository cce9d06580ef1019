#include "core/cuda/lloyd/BatchRun.h"

#include "core/cuda/runtime/Gpu.h"
#include "core/cuda/runtime/Warp.cuh"
#include "core/cuda/search/Distances.cuh"

#include <bit>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 512;
constexpr int limbBits = 40;
/// Rows are assigned so many at a time, and their moves are then applied.
constexpr int roundRows = 512;
/// A thread sends for so many values before it uses the first.
constexpr int loadsAtOnce = 4;

/// A centroid's value has its float and two limbs, and a cluster its count.
constexpr std::size_t sharedBytesFor(std::size_t columns, std::size_t k) {
    return k * (columns * (sizeof(float) + 2 * sizeof(std::int64_t)) + sizeof(std::int64_t)) +
           sizeof(float);
}

struct RowMove {
    int row;
    int from;
    int to;
};

/// What moves add to a column's limbs, and to their cluster's count.
struct Change {
    std::int64_t upper = 0;
    std::int64_t lower = 0;
    int rows = 0;
};

/// A block's view of one problem. All of its threads make each call.
template <typename Row, int PacketSize>
class BlockRun {
public:
    __device__ BlockRun(const BatchRun& run, std::int64_t problem, std::int64_t* shared)
        : m_rows(int(run.starts[problem + 1] - run.starts[problem])),
          m_columns(run.rows.columns),
          m_cells(run.k * m_columns),
          m_limbs(shared + (m_cells + 1) / 2),
          m_centroids(reinterpret_cast<float*>(shared)) {
        m_query.matrix = run.rows;
        m_query.matrix.values = run.rows.address(run.starts[problem]);
        m_query.matrix.rows = m_rows;
        m_query.k = run.k;
        m_query.centroids = m_centroids;
        m_query.labels = run.labels + run.starts[problem];
        for (int slot = int(threadIdx.x); slot < run.k * slots(); slot += threads)
            m_limbs[slot] = 0;
        for (int cell = int(threadIdx.x); cell < m_cells; cell += threads)
            m_centroids[cell] = run.hasSeeds ? run.centroids[problem * m_cells + cell] : at(cell);
    }

    /// Places the limbs. Returns whether two of them hold all values.
    __device__ bool survey() {
        __shared__ unsigned largest;
        __shared__ unsigned smallest;
        if (threadIdx.x == 0) {
            largest = 0;
            smallest = ~0U;
        }
        __syncthreads();
        constexpr unsigned infinityBits = 0x7f800000;
        unsigned most = 0;
        unsigned least = ~0U;
        forEachValue([&](float value) {
            const unsigned magnitude = __float_as_uint(fabsf(value));
            most = max(most, magnitude);
            least = magnitude != 0 ? min(least, magnitude) : least;
        });
        for (int cell = int(threadIdx.x); cell < m_cells; cell += threads)
            most = isfinite(m_centroids[cell]) ? most : infinityBits;
        atomicMax(&largest, most);
        atomicMin(&smallest, least);
        __syncthreads();
        m_unitExponent = floatParts(__uint_as_float(largest)).exponent + 24 - limbBits;
        return largest < infinityBits &&
               floatParts(__uint_as_float(min(smallest, largest))).exponent >=
                   m_unitExponent - limbBits;
    }

    /// A WideSum lies in slow memory, so most squares are first summed in registers. A value within
    /// 2^32 of the largest is a whole number of 56 bits, and a thread has at most 2^12 of them.
    __device__ void addSquares(WideSum& inertia) const {
        const int exponent = max(m_unitExponent - 16, -149);
        __uint128_t sum = 0;
        forEachValue([&](float value) {
            const FloatParts parts = floatParts(fabsf(value));
            if (parts.exponent >= exponent) {
                const std::uint64_t whole = std::uint64_t(parts.mantissa)
                                            << (parts.exponent - exponent);
                sum += __uint128_t(whole) * whole;
            } else if (value != 0) {
                inertia.addSquare(value);
            }
        });
        for (int shift = 0; shift < 128; shift += 32)
            inertia.addProduct(std::uint32_t(sum >> shift), 1, 2 * exponent + shift);
    }

    /// Gives each row its label, keeps the sums in step, and returns how many rows have moved.
    __device__ int assign(bool isFirst) {
        __shared__ RowMove moves[roundRows];
        __shared__ int listed;
        // More lanes for a row would spend longer on joining their sums.
        const int width = int(std::bit_floor(unsigned(min(max(m_columns / PacketSize / 8, 1), 8))));
        int moved = 0;
        for (int top = 0; top < m_rows; top += roundRows) {
            if (threadIdx.x == 0)
                listed = 0;
            __syncthreads();
            const int end = min(m_rows, top + roundRows);
            for (int place = top + int(threadIdx.x) / width; place - lane() / width < end;
                 place += threads / width) {
                const int row = min(place, end - 1);
                const bool speaks = place < end && lane() % width == 0;
                const Ranking ranking = rankRow<Row, PacketSize>(m_query, row, width);
                const int label = settleDirect<Row>(m_query, speaks, row, ranking).label;
                if (const int before = speaks && !isFirst ? m_query.labels[row] : -1;
                    speaks && before != label) {
                    m_query.labels[row] = label;
                    moves[atomicAdd(&listed, 1)] = {row, before, label};
                }
            }
            __syncthreads();
            moved += listed;
            apply(moves, listed);
            __syncthreads();
        }
        return moved;
    }

    /// Returns false if a cluster is empty.
    __device__ bool moveToMeans() {
        bool isEmpty = false;
        for (int cell = int(threadIdx.x); cell < m_cells; cell += threads) {
            const std::int64_t* limbs = limbsOf(cell / m_columns);
            const int column = cell % m_columns;
            isEmpty |= limbs[slots() - 1] == 0;
            m_centroids[cell] =
                float(formatOf(column).sum(limbs, column) / double(limbs[slots() - 1]));
        }
        return __syncthreads_or(int(isEmpty)) == 0;
    }

    /// Writes the centroids, and adds their terms to the inertia: see SumFormat::addInertiaTerms.
    __device__ void finish(float* centroids, WideSum& inertia) const {
        for (int cell = int(threadIdx.x); cell < m_cells; cell += threads) {
            const std::int64_t* limbs = limbsOf(cell / m_columns);
            const int column = cell % m_columns;
            const FloatParts parts = floatParts(centroids[cell] = m_centroids[cell]);
            formatOf(column).addMultiple(inertia, limbs, column,
                                         {-2 * parts.mantissa, parts.exponent});
            inertia.addProduct(limbs[slots() - 1] * parts.mantissa, parts.mantissa,
                               2 * parts.exponent);
        }
    }

    __device__ int rows() const { return m_rows; }

private:
    /// The upper limbs, the lower ones and the count.
    __device__ int slots() const { return 2 * m_columns + 1; }
    __device__ std::int64_t* limbsOf(int cluster) const {
        return m_limbs + std::ptrdiff_t(cluster) * slots();
    }
    __device__ ColumnFormat formatOf(int column) const {
        return {m_unitExponent, limbBits, 2, m_columns + column};
    }
    __device__ float at(int cell) const { return loadValue(rowOf<Row>(m_query.matrix, 0), cell); }

    /// Shares the values out among the threads.
    template <typename Use>
    __device__ void forEachValue(Use use) const {
        const Row values = rowOf<Row>(m_query.matrix, 0);
#pragma unroll 4
        for (int first = int(threadIdx.x) * PacketSize; first < m_rows * m_columns;
             first += threads * PacketSize) {
            const Packet<PacketSize> packet = loadPacket<PacketSize>(values, first);
#pragma unroll
            for (const float value : packet.values)
                use(value);
        }
    }

    // Shared memory has no quick atomics of 64 bits, so a warp takes 32 columns of a centroid and
    // gathers their changes from all moves.
    __device__ void apply(const RowMove* moves, int count) {
        const int groups = (m_columns + 31) / 32;
        for (int task = warpInBlock(); task < m_query.k * groups; task += threads / 32) {
            const int cluster = task / groups;
            const int column = task % groups * 32 + lane();
            Change change;
            for (int first = 0; first < count; first += 32) {
                // A move from a cluster to itself changes nothing.
                const RowMove move = first + lane() < count ? moves[first + lane()] : RowMove();
                gather(change, move.row, int(move.to == cluster) - int(move.from == cluster),
                       min(column, m_columns - 1));
            }
            std::int64_t* limbs = limbsOf(cluster);
            if (column < m_columns) {
                limbs[column] += change.upper;
                limbs[m_columns + column] += change.lower;
            }
            if (column == 0)
                limbs[slots() - 1] += change.rows;
        }
    }

    /// Each lane names a row that comes (1), goes (-1) or does neither, and gets a column's part.
    __device__ void gather(Change& change, int row, int sign, int column) const {
        const unsigned going = __ballot_sync(allLanes, sign < 0);
        unsigned left = __ballot_sync(allLanes, sign != 0);
        change.rows += __popc(left) - 2 * __popc(going);
        while (left != 0) {
            float values[loadsAtOnce];
#pragma unroll
            for (float& value : values) {
                const int owner = __ffs(int(left)) - 1;
                const int cell = __shfl_sync(allLanes, row, owner & 31) * m_columns + column;
                value = left == 0 ? 0 : at(cell) * ((going >> owner & 1) != 0 ? -1.0F : 1.0F);
                left &= left - 1;
            }
#pragma unroll
            for (const float value : values) {
                formatOf(column).split(floatParts(value), [&](int limb, std::int64_t amount) {
                    change.upper += limb == 0 ? amount : 0;
                    change.lower += limb == 0 ? 0 : amount;
                });
            }
        }
    }

    Query m_query{};
    int m_rows;
    int m_columns;
    int m_cells;
    std::int64_t* m_limbs;
    float* m_centroids;
    int m_unitExponent = 0;
};

// A block per problem, from the `first` on.
template <typename Row, int PacketSize>
__global__ void __launch_bounds__(threads, 2) batchKernel(BatchRun run, std::int64_t first) {
    extern __shared__ __align__(16) std::int64_t centroidsAndSums[];
    __shared__ std::int64_t total[WideSum::limbCount];
    const std::int64_t problem = first + blockIdx.x;
    if (threadIdx.x < WideSum::limbCount)
        total[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        run.iterations[problem] = 0;
    BlockRun<Row, PacketSize> block(run, problem, centroidsAndSums);
    if (!block.survey())
        return;

    const std::int64_t threshold =
        run.tolerance < 0 ? -1 : std::int64_t(run.tolerance * block.rows());
    int iterations = 1;
    for (;; ++iterations) {
        const int moved = block.assign(iterations == 1);
        if (moved <= threshold || iterations == run.iterationLimit)
            break;
        // All further iterations would be the same as this one.
        if (moved == 0) {
            iterations = run.iterationLimit;
            break;
        }
        if (!block.moveToMeans())
            return;
    }
    WideSum inertia;
    block.addSquares(inertia);
    block.finish(run.centroids + problem * run.k * run.rows.columns, inertia);
    WideSum& sum = *reinterpret_cast<WideSum*>(total);
    addOverBlock(sum, inertia);
    if (threadIdx.x == 0) {
        run.inertia[problem] = sum.toDouble();
        run.iterations[problem] = iterations;
    }
}

template <typename Row>
auto kernelFor(const Matrix& rows) {
    const std::size_t packetBytes = std::size_t(4) * elementBytes(rows.type);
    const bool hasPackets =
        rows.columns % 4 == 0 && reinterpret_cast<std::uintptr_t>(rows.values) % packetBytes == 0;
    return hasPackets ? batchKernel<Row, 4> : batchKernel<Row, 1>;
}

} // namespace

bool suitsBatchRun(std::int64_t rows, int columns, int k) {
    // With what the kernel declares, this is within the 48 KiB that every GPU gives a block.
    constexpr std::size_t mostSharedBytes = 33 << 10;
    // A limb has room for the sum of so many values, and an iteration takes under a millisecond.
    return sharedBytesFor(columns, k) <= mostSharedBytes && rows <= 1 << 16 &&
           rows * columns * roundUp(k, rankedTogether) <= 1 << 23;
}

void runBatch(const BatchRun& run, std::int64_t problems, std::int64_t mostRows, Monitor& monitor) {
    const double work = double(mostRows) * (run.rows.columns + 8) *
                        double(roundUp(run.k, rankedTogether)) * std::min(run.iterationLimit, 100);
    // A launch ends soon enough for a cancel.
    const auto slice = std::int64_t(std::clamp(0x1p37 / work, 256.0, 0x1p20));
    const auto kernel =
        run.rows.isNarrow() ? kernelFor<NarrowRow>(run.rows) : kernelFor<FloatRow>(run.rows);
    for (std::int64_t first = 0; first < problems; first += slice) {
        monitor.report(Phase::Iterating, double(first) / double(problems));
        kernel<<<int(std::min(slice, problems - first)), threads,
                 sharedBytesFor(run.rows.columns, run.k)>>>(run, first);
        checkLaunch();
        check(cudaStreamSynchronize(nullptr));
    }
}

} // namespace lloydscope::cuda
