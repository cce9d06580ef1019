#pragma once

#include "core/cuda/runtime/Warp.cuh"
#include "core/cuda/search/Screen.h"

namespace lloydscope::cuda {

/// The scores of a warp's 32 rows against 8 x Blocks centroids, on mma.sync.
///
/// Lane 4g + t holds the rows of lanes 4g to 4g + 3, and centroids 2t and 2t + 1 of each block.
/// Operands come straight from global memory, 16 bytes a load and without shared memory or
/// barriers: a dot product does not care which column meets which, as long as both sides agree.
template <int Blocks>
class MmaTile {
public:
    static constexpr int centroids = 8 * Blocks;

    /// Each lane gives one row.
    __device__ MmaTile(const HalfRows& rows, std::uint32_t row) : m_octets(rows.stride / 8) {
#pragma unroll
        for (int own = 0; own < 4; ++own)
            m_rows[own] =
                reinterpret_cast<const uint4*>(rows.row(__shfl_sync(allLanes, row, own, 4)));
    }

    /// Computes the scores from centroid `first` on. Slices of 32 columns are loaded at a time.
    template <int Slices, bool ReadOnce = false>
    __device__ void score(const HalfCentroids& half, int first) {
#pragma unroll
        for (auto& scores : m_scores) {
#pragma unroll
            for (float& score : scores)
                score = 0;
        }
        const uint4* source =
            reinterpret_cast<const uint4*>(half.values) + 4 * std::int64_t(first) + lane();
        for (int octet = 0; octet < m_octets; octet += 4 * Slices) {
            uint4 x[Slices][4];
#pragma unroll
            for (int slice = 0; slice < Slices; ++slice) {
                const int mine = octet + 4 * slice + lane() % 4;
#pragma unroll
                for (int own = 0; own < 4; ++own)
                    x[slice][own] = mine < m_octets ? load<ReadOnce>(m_rows[own] + mine) : uint4{};
            }
#pragma unroll
            for (int slice = 0; slice < Slices; ++slice, source += 4 * std::int64_t(half.paddedK)) {
                if (slice > 0 && octet + 4 * slice >= m_octets)
                    break;
#pragma unroll
                for (int block = 0; block < Blocks; ++block) {
                    const uint4 c = __ldg(source + std::ptrdiff_t(32) * block);
                    multiply(0, block, x[slice][0], x[slice][1], c);
                    multiply(2, block, x[slice][2], x[slice][3], c);
                }
            }
        }
        const auto* biases = reinterpret_cast<const float2*>(half.biases + first) + lane() % 4;
#pragma unroll
        for (int place = 0; place < 2 * Blocks; place += 2) {
            const float2 bias = __ldg(biases + std::ptrdiff_t(2) * place);
#pragma unroll
            for (auto& scores : m_scores) {
                scores[place] += bias.x;
                scores[place + 1] += bias.y;
            }
        }
    }

    /// The score of the quad's row `own` and the centroid 2t + fragmentOffset(place).
    __device__ float at(int own, int place) const { return m_scores[own][place]; }

private:
    /// Rows that are read once leave the L1 cache to the centroids.
    template <bool ReadOnce>
    __device__ static uint4 load(const uint4* source) {
        uint4 value{};
        if constexpr (!ReadOnce)
            value = __ldg(source);
        else
            asm volatile("ld.global.nc.L1::no_allocate.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                         : "l"(source));
        return value;
    }

    __device__ void multiply(int own, int block, uint4 upper, uint4 lower, uint4 c) {
        float* top = &m_scores[own][2 * std::size_t(block)];
        float* bottom = &m_scores[own + 1][2 * std::size_t(block)];
        mma(top, bottom, {upper.x, lower.x, upper.y, lower.y}, {c.x, c.y});
        mma(top, bottom, {upper.z, lower.z, upper.w, lower.w}, {c.z, c.w});
    }

    __device__ static void mma([[maybe_unused]] float* top, [[maybe_unused]] float* bottom,
                               [[maybe_unused]] uint4 a, [[maybe_unused]] uint2 b) {
#if __CUDA_ARCH__ >= 800
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(top[0]), "+f"(top[1]), "+f"(bottom[0]), "+f"(bottom[1])
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
        __trap();
#endif
    }

    const uint4* m_rows[4];
    int m_octets;
    float m_scores[4][2 * Blocks];
};

} // namespace lloydscope::cuda
