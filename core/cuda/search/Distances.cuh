#pragma once

#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/search/Query.h"
#include "core/cuda/search/TopTwo.cuh"

#include <bit>
#include <cfloat>

namespace lloydscope::cuda {

__device__ inline float addDirectTerm(float sum, float x, float c) {
    const float difference = x - c;
    return fmaf(difference, difference, sum);
}

/// The squared distance from float32 differences.
template <typename Row>
__device__ float directDistance(Row row, const float* centroid, int columns) {
    float sum = 0;
    forEachPair(row, centroid, columns, [&](float x, float c) { sum = addDirectTerm(sum, x, c); });
    return sum;
}

/// What a sum s of addDirectTerm over D columns, in up to 32 parts, says about the true squared
/// distance t.
///
/// With u = 2^-24, a difference is off by a factor within 1 +- u (one too small to be normal is
/// exact), and so is each of the D fused additions, unless it underflows and is off by at most
/// 2^-150. All terms are positive, so with e = 2 (D + 8) u and a = D 2^-149,
///     (s - a)(1 - e) <= t <= (s + a)(1 + e).
/// That takes (1 + u)^n <= 1 + 2nu, true for nu <= 1, and leaves e enough to spare for the rounding
/// here and in exactDistance. An overflow gives s = Inf, and then t >= FLT_MAX (1 - e).
class DirectBound {
public:
    __device__ explicit DirectBound(int columns)
        : m_relative(columns < (1 << 22) ? float(columns + 8) * 0x1p-23F : infinity),
          m_underflow(float(columns + 2) * 0x1p-149F) {}

    __device__ float lower(float sum) const {
        return fmaxf(fmaxf(fminf(sum, FLT_MAX) - m_underflow, 0) * (1 - m_relative), 0);
    }

    __device__ float upper(float sum) const { return (sum + m_underflow) * (1 + m_relative); }

    /// Positive only if the best centroid is certainly the nearest: see CentroidDrift.
    __device__ float margin(const Ranking& ranking) const {
        return quickRoot(lower(ranking.second)) * (1 - 0x1p-19F) -
               quickRoot(upper(ranking.best)) * (1 + 0x1p-19F);
    }

private:
    float m_relative;
    float m_underflow;
};

/// How many centroids rankRow() measures at once.
constexpr int rankedTogether = 4;

/// Values that lie side by side, and are aligned so that one load fetches them.
template <int Count>
struct alignas(Count * sizeof(float)) Packet {
    float values[Count];
};

template <int Count, typename Row>
__device__ Packet<Count> loadPacket(Row row, int column) {
    if constexpr (Count == 1)
        return {loadValue(row, column)};
    else if constexpr (std::is_same_v<Row, FloatRow>)
        return std::bit_cast<Packet<4>>(__ldg(reinterpret_cast<const float4*>(row + column)));
    else
        return std::bit_cast<Packet<4>>(row.fourFrom(column));
}

/// `width` lanes share a row, and take packets of 1 or 4 values in turn. Their sum passes through
/// at most five more roundings than one lane's would, which DirectBound has to spare.
template <typename Row, int PacketSize = 1>
__device__ Ranking rankRow(const Query& query, std::uint32_t row, int width) {
    [[maybe_unused]] constexpr int packetsAtOnce = 4 / PacketSize;
    const Matrix centroids{query.centroids, query.k, query.matrix.columns};
    const Row values = rowOf<Row>(query.matrix, row);
    Ranking ranking{infinity, infinity, 0};
    for (int first = 0; first < query.k; first += rankedTogether) {
        float sums[rankedTogether] = {};
#pragma unroll packetsAtOnce
        for (int column = lane() % width * PacketSize; column < centroids.columns;
             column += width * PacketSize) {
            const Packet<PacketSize> own = loadPacket<PacketSize>(values, column);
#pragma unroll
            for (int place = 0; place < rankedTogether; ++place) {
                const auto other = *reinterpret_cast<const Packet<PacketSize>*>(
                    centroids.row<float>(min(first + place, query.k - 1)) + column);
#pragma unroll
                for (int index = 0; index < PacketSize; ++index)
                    sums[place] =
                        addDirectTerm(sums[place], own.values[index], other.values[index]);
            }
        }
        for (int step = width / 2; step > 0; step /= 2) {
#pragma unroll
            for (float& sum : sums)
                sum += __shfl_xor_sync(allLanes, sum, step);
        }
#pragma unroll
        for (int place = 0; place < rankedTogether; ++place)
            ranking.add(first + place < query.k ? sums[place] : infinity, first + place);
    }
    return ranking;
}

/// The whole warp finds the label of one row whose least direct sum was `best`.
template <typename Row>
__device__ __noinline__ int settleRow(Row row, const float* centroids, int k, int columns,
                                      float best) {
    const DirectBound bound(columns);
    const float reach = bound.upper(best);
    double least = DBL_MAX;
    int label = 0;
    for (std::int64_t cluster = lane(); cluster < k; cluster += 32) {
        const float* centroid = centroids + cluster * columns;
        if (bound.lower(directDistance(row, centroid, columns)) > reach)
            continue;
        if (const double distance = loadExactDistance(row, centroid, columns); distance < least) {
            least = distance;
            label = int(cluster);
        }
    }
    leastOverLanes(least, label, 32);
    return label;
}

struct Verdict {
    int label;
    float margin;
};

/// Turns each `present` lane's ranking by direct sums into its row's exact label. All lanes call.
template <typename Row>
__device__ Verdict settleDirect(const Query& query, bool present, std::uint32_t row,
                                const Ranking& ranking) {
    const int columns = query.matrix.columns;
    Verdict verdict{ranking.index, DirectBound(columns).margin(ranking)};
    unsigned open = __ballot_sync(allLanes, present && !(verdict.margin > 0));
    for (; open != 0; open &= open - 1) {
        if (query.abort != nullptr && __any_sync(allLanes, *query.abort) != 0) {
            query.record->halted = 1;
            return {};
        }
        const int owner = __ffs(int(open)) - 1;
        const int label =
            settleRow(rowOf<Row>(query.matrix, __shfl_sync(allLanes, row, owner)), query.centroids,
                      query.k, columns, __shfl_sync(allLanes, ranking.best, owner));
        if (lane() == owner)
            verdict = {label, 0};
    }
    return verdict;
}

} // namespace lloydscope::cuda
