#pragma once

#include "core/kmeans/Distance.h"

#include <cuda_fp16.h>

// How kernels read the rows. A kernel that does is compiled twice: for FloatRow, and for NarrowRow,
// which serves all narrow types.

namespace lloydscope::cuda {

using FloatRow = const float*;

/// All threads take the same choices below, and none of them is a jump. So several loads can be
/// under way at once.
struct NarrowRow {
    const std::uint8_t* bytes;
    ElementType type;

    __device__ bool hasByteValues() const { return elementBytes(type) == 1; }

    /// The value in the low bits of a word.
    __device__ float widen(std::uint32_t bits) const {
        const float half = __half2float(__ushort_as_half(std::uint16_t(bits)));
        const float twoBytes = type == ElementType::Float16 ? half : __uint_as_float(bits << 16);
        const int whole = type == ElementType::UInt8 ? int(bits & 0xff) : int(std::int8_t(bits));
        return hasByteValues() ? float(whole) : twoBytes;
    }

    __device__ float operator[](std::int64_t column) const {
        return widen(hasByteValues()
                         ? __ldg(bytes + column)
                         : __ldg(reinterpret_cast<const std::uint16_t*>(bytes) + column));
    }

    /// Four values with one load, which must be aligned to their size.
    __device__ float4 fourFrom(int column) const {
        if (hasByteValues()) {
            const std::uint32_t word =
                __ldg(reinterpret_cast<const std::uint32_t*>(bytes + column));
            return {widen(word), widen(word >> 8), widen(word >> 16), widen(word >> 24)};
        }
        const uint2 words = __ldg(reinterpret_cast<const uint2*>(bytes) + column / 4);
        return {widen(words.x), widen(words.x >> 16), widen(words.y), widen(words.y >> 16)};
    }
};

template <typename Row>
__device__ Row rowOf(const Matrix& matrix, std::int64_t index) {
    if constexpr (std::is_same_v<Row, FloatRow>)
        return matrix.row<float>(index);
    else
        return {reinterpret_cast<const std::uint8_t*>(matrix.address(index)), matrix.type};
}

/// Through the read-only cache.
__device__ inline float loadValue(FloatRow row, std::int64_t column) {
    return __ldg(row + column);
}

__device__ inline float loadValue(NarrowRow row, std::int64_t column) {
    return row[column];
}

/// For a kernel in which the loads are not worth compiling it twice.
__device__ inline float loadValue(const Matrix& matrix, std::int64_t row, std::int64_t column) {
    return matrix.isNarrow() ? rowOf<NarrowRow>(matrix, row)[column]
                             : rowOf<FloatRow>(matrix, row)[column];
}

/// Calls `use(a[column], b[column])` in column order, with the widest loads that alignment allows.
/// Each thread walks its own pair of rows, so the number of loads is what costs.
template <typename Use>
__device__ void forEachPair(FloatRow a, const float* b, int columns, Use use) {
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

template <typename Use>
__device__ void forEachPair(NarrowRow a, const float* b, int columns, Use use) {
    if (columns % 4 == 0 && reinterpret_cast<std::uintptr_t>(b) % 16 == 0 &&
        reinterpret_cast<std::uintptr_t>(a.bytes) % (a.hasByteValues() ? 4 : 8) == 0) {
#pragma unroll 4
        for (int column = 0; column < columns; column += 4) {
            const float4 x = a.fourFrom(column);
            const float4 y = *reinterpret_cast<const float4*>(b + column);
            use(x.x, y.x);
            use(x.y, y.y);
            use(x.z, y.z);
            use(x.w, y.w);
        }
    } else {
#pragma unroll 4
        for (int column = 0; column < columns; ++column)
            use(a[column], b[column]);
    }
}

/// exactDistance, with wide loads.
template <typename Row>
__device__ double loadExactDistance(Row row, const float* centroid, int columns) {
    double sum = 0;
    forEachPair(row, centroid, columns, [&](float x, float c) { sum = addExactTerm(sum, x, c); });
    return sum;
}

/// The same for one of a few scattered rows. The walk along it waits for each load in turn, so all
/// of the row is first sent for at once.
template <typename Row>
__device__ double fetchExactDistance(const Matrix& matrix, std::int64_t row,
                                     const float* centroid) {
    const std::byte* first = matrix.address(row);
    const int bytes = int(min(matrix.rowBytes(), std::int64_t(8192)));
    for (int offset = 64; offset < bytes; offset += 64)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(first + offset));
    return loadExactDistance(rowOf<Row>(matrix, row), centroid, matrix.columns);
}

} // namespace lloydscope::cuda
