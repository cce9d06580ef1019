#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/search/ScreenBound.cuh"

#include <cuda_fp16.h>

#include <algorithm>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

/// Brings a vector into the frame and into half precision, eight values at a time, and measures
/// what that loses.
template <typename Sum>
struct Converter {
    Sum squared = 0;
    float lostSquared = 0;

    template <typename Row>
    __device__ uint4 convert(Row values, int columns, int octet, const DeviceFrame& frame,
                             float sign) {
        const int first = 8 * octet;
        const float4 low = __ldg(reinterpret_cast<const float4*>(frame.centre + first));
        const float4 high = __ldg(reinterpret_cast<const float4*>(frame.centre + first + 4));
        const float centre[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
        float loaded[8];
#pragma unroll
        for (int part = 0; part < 8; ++part)
            loaded[part] = first + part < columns ? values[first + part] : 0;

        unsigned words[4] = {};
#pragma unroll
        for (int part = 0; part < 8; ++part) {
            const float scaled = (loaded[part] - centre[part]) * (sign * frame.scale);
            const float clamped = fminf(fmaxf(scaled, -frameLimit), frameLimit);
            const __half half = __float2half_rn(fabsf(clamped) < 0x1p-14F ? 0 : clamped);
            const float kept = __half2float(half);
            squared += Sum(kept * kept);
            lostSquared = fmaf(clamped - kept, clamped - kept, lostSquared);
            words[part / 2] |= unsigned(__half_as_ushort(half)) << (16 * (part % 2));
        }
        return {words[0], words[1], words[2], words[3]};
    }

    /// Adds up over the `width` lanes that share the vector. The residual also covers the rounding
    /// of the centring and of these sums, and their underflow.
    __device__ RowNorms norms(int width) {
        const auto total = float(sumOverLanes(squared, width));
        const float lost = sqrtf(sumOverLanes(lostSquared, width));
        return {total, lost * (1 + 0x1p-10F) + sqrtf(total) * 0x1p-22F + 0x1p-60F};
    }
};

// `width` lanes share a row, and each writes 16 bytes at a time.
template <typename Row>
__global__ void __launch_bounds__(threads)
    rowKernel(Matrix matrix, HalfRows rows, RowSet range, int width) {
    const std::uint32_t position = blockIdx.x * (threads / width) + threadIdx.x / width;
    const std::int64_t row = range.first + position;
    Converter<float> converter;
    for (int octet = lane() % width; position < range.capacity && 8 * octet < rows.stride;
         octet += width) {
        reinterpret_cast<uint4*>(rows.values + row * rows.stride)[octet] =
            converter.convert(rowOf<Row>(matrix, row), matrix.columns, octet, rows.frame, 1);
    }
    const RowNorms norms = converter.norms(width);
    if (position < range.capacity && lane() % width == 0)
        rows.norms[row] = norms;
}

// A warp per centroid, padding included.
__global__ void __launch_bounds__(threads)
    centroidKernel(const float* centroids, int columns, DeviceFrame frame, HalfCentroids half,
                   const std::uint32_t* halted) {
    awaitEarlierKernels();
    if (halted != nullptr && *halted != 0)
        return;
    const std::uint32_t size = half.members.size();
    const auto end = std::uint32_t(
        min(roundUp(half.places(), screenCentroidPadding), std::int64_t(half.paddedK)));
    CentroidNorms worst{};
    for (std::uint32_t place = threadInGrid() / 32; place < end; place += threadsInGrid() / 32) {
        const float* centroid =
            centroids + std::int64_t(place < size ? half.members[place] : 0) * columns;
        Converter<double> converter;
        for (int octet = lane(); 8 * octet < half.paddedColumns; octet += 32) {
            *reinterpret_cast<uint4*>(half.at(place, octet)) =
                place < size ? converter.convert(centroid, columns, octet, frame, -1) : uint4{};
        }
        const RowNorms norms = converter.norms(32);
        const bool isRival = place < size && (half.twins == nullptr || half.twins[place] == 0);
        if (lane() == 0)
            half.biases[place] = isRival ? norms.squared / 2 : infinity;
        if (const float length = sqrtf(norms.squared); length > 0) {
            worst.roundoff =
                fmaxf(worst.roundoff, (norms.residual - flushAllowance(columns)) / length);
            worst.longest = fmaxf(worst.longest, length);
        }
    }
    if (lane() == 0)
        atomicMaxFloat(&half.norms->roundoff, worst.roundoff * (1 + 0x1p-10F));
    if (lane() == 1)
        atomicMaxFloat(&half.norms->longest, worst.longest * (1 + 0x1p-10F));
}

} // namespace

void convertRows(const Gpu& gpu, const Matrix& matrix, const HalfRows& rows, RowSet range) {
    const int width = std::min(32, int(std::bit_ceil(unsigned(rows.stride / 8))));
    const int grid = int(divideUp(range.capacity, threads / width));
    const auto kernel = matrix.isNarrow() ? rowKernel<NarrowRow> : rowKernel<FloatRow>;
    kernel<<<grid, threads, 0, gpu.stream()>>>(matrix, rows, range, width);
    checkLaunch();
}

void convertCentroids(const Gpu& gpu, const float* centroids, int columns, const DeviceFrame& frame,
                      const HalfCentroids& half, const std::uint32_t* halted) {
    const int grid = gpu.grid(divideUp(half.paddedK, threads / 32), threads, 8);
    launchChained(gpu, {grid, threads}, centroidKernel, centroids, columns, frame, half, halted);
}

} // namespace lloydscope::cuda
