#pragma once

#include "core/cuda/search/Distances.cuh"

// Float32 sums of squared differences for 64 x 64 pairs, of which each of 16 x 16 threads holds
// 4 x 4.
namespace lloydscope::cuda::direct {

constexpr int threads = 256;
constexpr int tile = 64;
constexpr int depth = 16;

/// `depth` columns of 64 rows or centroids, transposed. The padding spreads the stores over banks.
using Panel = float[depth][tile + 4];

/// A thread's share of a panel: one column of four rows, 16 apart.
struct Share {
    float values[4];

    template <typename Row>
    __device__ void load(const Row (&rows)[4], int firstColumn, int columns) {
        const int column = firstColumn + int(threadIdx.x % depth);
#pragma unroll
        for (int own = 0; own < 4; ++own)
            values[own] = column < columns ? loadValue(rows[own], column) : 0;
    }

    __device__ void store(Panel& panel) const {
#pragma unroll
        for (int own = 0; own < 4; ++own)
            panel[threadIdx.x % depth][threadIdx.x / depth + 16 * own] = values[own];
    }
};

__device__ inline void accumulate(float (&sums)[4][4], const Panel& rows, const Panel& centroids) {
#pragma unroll
    for (int column = 0; column < depth; ++column) {
        const float4 x = reinterpret_cast<const float4*>(rows[column])[threadIdx.x / 16];
        const float4 c = reinterpret_cast<const float4*>(centroids[column])[threadIdx.x % 16];
        const float xs[4] = {x.x, x.y, x.z, x.w};
        const float cs[4] = {c.x, c.y, c.z, c.w};
#pragma unroll
        for (int own = 0; own < 4; ++own) {
#pragma unroll
            for (int place = 0; place < 4; ++place)
                sums[own][place] = addDirectTerm(sums[own][place], xs[own], cs[place]);
        }
    }
}

} // namespace lloydscope::cuda::direct
