#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/runtime/RowPasses.h"
#include "core/cuda/runtime/Warp.cuh"

#include <algorithm>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

/// Adds squares exactly and in registers, as long as their exponents stay within a window of 32.
/// It holds 2^16 of them.
class SquareWindow {
public:
    __device__ void add(float value, WideSum& spill) {
        const FloatParts parts = floatParts(fabsf(value));
        int shift = parts.exponent - m_base;
        if (unsigned(shift) >= 32) {
            if (shift < 0) {
                if (parts.mantissa != 0)
                    spill.addSquare(value);
                return;
            }
            flush(spill);
            shift = 26;
            m_base = parts.exponent - shift;
        }
        const std::uint64_t aligned = std::uint64_t(parts.mantissa) << shift;
        m_sum += static_cast<unsigned __int128>(aligned) * aligned;
    }

    __device__ void flush(WideSum& spill) {
        for (int exponent = 2 * m_base; m_sum != 0; m_sum >>= 48, exponent += 48)
            spill.addProduct(std::int64_t(m_sum & ((1ULL << 48) - 1)), 1, exponent);
    }

private:
    unsigned __int128 m_sum = 0;
    int m_base = -175;
};

// Threads read the matrix as one flat array, in strides of a multiple of the row length. So loads
// are coalesced, and each thread stays in one column.
template <typename Row>
__global__ void __launch_bounds__(threads, 4)
    surveyKernel(Matrix matrix, SurveyFindings findings, std::uint32_t stride) {
    __shared__ std::uint32_t largest[threads];
    __shared__ std::uint32_t smallestNegated[threads];
    largest[threadIdx.x] = smallestNegated[threadIdx.x] = 0;
    __syncthreads();

    constexpr int batch = 8;
    WideSum squares;
    SquareWindow window;
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    const auto take = [&](float value) {
        const std::uint32_t magnitude = __float_as_uint(value) & 0x7fffffff;
        high = max(high, magnitude);
        low = max(low, -magnitude);
        window.add(value, squares);
    };
    const Row flat = rowOf<Row>(matrix, 0);
    const std::int64_t end = matrix.size();
    std::int64_t next = threadInGrid() < stride ? threadInGrid() : end;
    for (; end - next > std::int64_t(batch - 1) * stride; next += std::int64_t(batch) * stride) {
        float values[batch];
#pragma unroll
        for (int index = 0; index < batch; ++index)
            values[index] = loadValue(flat, next + std::int64_t(index) * stride);
#pragma unroll
        for (const float value : values)
            take(value);
    }
    for (; next < end; next += stride)
        take(loadValue(flat, next));
    window.flush(squares);

    atomicMax(&largest[threadIdx.x % matrix.columns], high);
    atomicMax(&smallestNegated[threadIdx.x % matrix.columns], low);
    addOverBlock(*findings.squares, squares);
    if (int(threadIdx.x) < matrix.columns) {
        const std::uint32_t column = threadInGrid() % matrix.columns;
        atomicMax(findings.largest + column, largest[threadIdx.x]);
        atomicMax(findings.smallestNegated + column, smallestNegated[threadIdx.x]);
    }
}

// A thread per value.
__global__ void __launch_bounds__(threads) squaresKernel(Matrix matrix, WideSum* total) {
    WideSum squares;
    for (std::int64_t index = threadInGrid(); index < matrix.size(); index += threadsInGrid()) {
        const FloatParts value = floatParts(loadValue(matrix, 0, index));
        squares.addProduct(value, value, floatParts(matrix.weights[index / matrix.columns]));
    }
    addOverBlock(*total, squares);
}

// A thread per value.
__global__ void gatherKernel(Matrix matrix, const std::int64_t* rows, std::int64_t size,
                             float* values) {
    for (std::int64_t index = threadInGrid(); index < size; index += threadsInGrid())
        values[index] = loadValue(matrix, rows[index / matrix.columns], index % matrix.columns);
}

// A thread per row, because the order of the additions is part of the definition.
template <typename Row>
__global__ void __launch_bounds__(threads)
    distanceKernel(Matrix matrix, const float* points, const std::int32_t* labels,
                   double* distances) {
    for (std::int64_t row = threadInGrid(); row < matrix.rows; row += threadsInGrid()) {
        const std::int64_t point = labels != nullptr ? labels[row] : 0;
        distances[row] =
            weighted(loadExactDistance(rowOf<Row>(matrix, row), points + point * matrix.columns,
                                       matrix.columns),
                     matrix.weights, row);
    }
}

// A warp per chunk.
__global__ void maximaKernel(const double* distances, const float* weights, Weights use,
                             std::int64_t rows, double* maxima) {
    const std::int64_t chunk = threadInGrid() / 32;
    const std::int64_t end = min(rows, (chunk + 1) * chunkRows);
    double largest = 0;
#pragma unroll 8
    for (std::int64_t row = chunk * chunkRows + lane(); row < end; row += 32)
        largest = fmax(largest, weighted(distances[row], weights, row, use));
    for (int step = 16; step > 0; step /= 2)
        largest = fmax(largest, __shfl_xor_sync(allLanes, largest, step));
    if (lane() == 0 && chunk * chunkRows < rows)
        maxima[chunk] = largest;
}

} // namespace

void surveyRows(const Gpu& gpu, const Matrix& matrix, const SurveyFindings& findings) {
    // Enough threads for one per column, and for no thread to overflow its window.
    const std::int64_t fewest = divideUp(matrix.rows, 1 << 16) * matrix.columns;
    const int grid = std::max(int(divideUp(fewest, threads)),
                              gpu.grid(divideUp(matrix.size(), 8L * threads), threads, 4));
    const std::uint32_t stride = std::uint32_t(grid) * threads / matrix.columns * matrix.columns;
    const auto kernel = matrix.isNarrow() ? surveyKernel<NarrowRow> : surveyKernel<FloatRow>;
    kernel<<<grid, threads, 0, gpu.stream()>>>(matrix, findings, stride);
    checkLaunch();
}

void addWeightedSquares(const Gpu& gpu, const Matrix& matrix, WideSum* total) {
    const int grid = gpu.grid(divideUp(matrix.size(), threads), threads, 2);
    squaresKernel<<<grid, threads, 0, gpu.stream()>>>(matrix, total);
    checkLaunch();
}

void gatherRows(const Gpu& gpu, const Matrix& matrix, const std::int64_t* rows, std::int64_t count,
                float* values) {
    const std::int64_t size = count * matrix.columns;
    const int grid = gpu.grid(divideUp(size, threads), threads, 8);
    gatherKernel<<<grid, threads, 0, gpu.stream()>>>(matrix, rows, size, values);
    checkLaunch();
}

void measureDistances(const Gpu& gpu, const Matrix& matrix, const float* points,
                      const std::int32_t* labels, double* distances) {
    const int grid = gpu.grid(divideUp(matrix.rows, threads), threads, 4);
    const auto kernel = matrix.isNarrow() ? distanceKernel<NarrowRow> : distanceKernel<FloatRow>;
    kernel<<<grid, threads, 0, gpu.stream()>>>(matrix, points, labels, distances);
    checkLaunch();
}

void findChunkMaxima(const Gpu& gpu, const double* distances, const float* weights, Weights use,
                     std::int64_t rows, double* maxima) {
    const int grid = int(divideUp(divideUp(rows, chunkRows), threads / 32));
    maximaKernel<<<grid, threads, 0, gpu.stream()>>>(distances, weights, use, rows, maxima);
    checkLaunch();
}

} // namespace lloydscope::cuda
