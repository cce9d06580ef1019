#pragma once

#include "core/cuda/Iteration.h"
#include "core/cuda/TopTwo.cuh"
#include "core/kmeans/ExactDistance.h"

#include <cfloat>

namespace lloydscope::cuda {

/// Calls `use(a[column], b[column])` in column order, with the widest loads that alignment allows.
/// Each thread walks its own pair of rows, so the number of loads is what costs.
template <typename Use>
__device__ void forEachPair(const float* a, const float* b, int columns, Use use) {
    const auto misalignment = reinterpret_cast<std::uintptr_t>(a) |
                              reinterpret_cast<std::uintptr_t>(b) | (columns * sizeof(float));
    if (misalignment % 16 == 0) {
#pragma unroll 4
        for (int column = 0; column < columns; column += 4) {
            const float4 x = *reinterpret_cast<const float4*>(a + column);
            const float4 y = *reinterpret_cast<const float4*>(b + column);
            use(x.x, y.x);
            use(x.y, y.y);
            use(x.z, y.z);
            use(x.w, y.w);
        }
    } else if (misalignment % 8 == 0) {
#pragma unroll 8
        for (int column = 0; column < columns; column += 2) {
            const float2 x = *reinterpret_cast<const float2*>(a + column);
            const float2 y = *reinterpret_cast<const float2*>(b + column);
            use(x.x, y.x);
            use(x.y, y.y);
        }
    } else {
#pragma unroll 8
        for (int column = 0; column < columns; ++column)
            use(a[column], b[column]);
    }
}

/// exactDistance, with wide loads.
__device__ inline double loadExactDistance(const float* row, const float* centroid, int columns) {
    double sum = 0;
    forEachPair(row, centroid, columns, [&](float x, float c) { sum = addExactTerm(sum, x, c); });
    return sum;
}

/// The same for one of a few scattered rows. The walk along it waits for each load in turn, so all
/// of the row is first sent for at once.
__device__ inline double fetchExactDistance(const float* row, const float* centroid, int columns) {
    for (int column = 16; column < min(columns, 2048); column += 16)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(row + column));
    return loadExactDistance(row, centroid, columns);
}

__device__ inline float addDirectTerm(float sum, float x, float c) {
    const float difference = x - c;
    return fmaf(difference, difference, sum);
}

/// The squared distance from float32 differences.
__device__ inline float directDistance(const float* row, const float* centroid, int columns) {
    float sum = 0;
    forEachPair(row, centroid, columns, [&](float x, float c) { sum = addDirectTerm(sum, x, c); });
    return sum;
}

/// What a sum s of addDirectTerm over D columns says about the true squared distance t.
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

    /// Positive only if the best centroid is certainly the nearest: see Odometer.
    __device__ float margin(const Ranking& ranking) const {
        return quickRoot(lower(ranking.second)) * (1 - 0x1p-19F) -
               quickRoot(upper(ranking.best)) * (1 + 0x1p-19F);
    }

private:
    float m_relative;
    float m_underflow;
};

/// The whole warp finds the label of one row whose least direct sum was `best`.
__device__ __noinline__ inline int settleRow(const float* row, const float* centroids, int k,
                                             int columns, float best) {
    const DirectBound bound(columns);
    const float reach = bound.upper(best);
    double least = DBL_MAX;
    int label = 0;
    for (std::int64_t cluster = lane(); cluster < k; cluster += 32) {
        const float* centroid = centroids + cluster * columns;
        if (bound.lower(directDistance(row, centroid, columns)) > reach)
            continue;
        if (const double distance = exactDistance(row, centroid, columns); distance < least) {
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
__device__ inline Verdict settleDirect(const Iteration& iteration, bool present, std::uint32_t row,
                                       const Ranking& ranking) {
    const int columns = iteration.matrix.columns;
    Verdict verdict{ranking.index, DirectBound(columns).margin(ranking)};
    unsigned open = __ballot_sync(allLanes, present && !(verdict.margin > 0));
    for (; open != 0; open &= open - 1) {
        if (iteration.abort != nullptr && __any_sync(allLanes, *iteration.abort) != 0) {
            iteration.record->halted = 1;
            return {};
        }
        const int owner = __ffs(int(open)) - 1;
        const int label =
            settleRow(iteration.matrix.row(__shfl_sync(allLanes, row, owner)), iteration.centroids,
                      iteration.k, columns, __shfl_sync(allLanes, ranking.best, owner));
        if (lane() == owner)
            verdict = {label, 0};
    }
    return verdict;
}

} // namespace lloydscope::cuda
