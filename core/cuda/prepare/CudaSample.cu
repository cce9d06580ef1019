#include "core/cuda/prepare/CudaSample.h"

#include <algorithm>

// No library's matrix product promises an order of summation, so this file has its own.
namespace lloydscope::cuda {
namespace {

using prepare::PaddedTable;

constexpr int threads = 256;
constexpr int tile = 64;
constexpr int tileDepth = 16;

/// The rows that one round of launches takes, between two looks at the monitor.
constexpr std::int64_t roundRows = 1 << 16;

/// One side of a product: `outers` vectors that are summed over along their depth.
template <typename Stored>
struct Operand {
    const Stored* values;
    std::int64_t outers;
    std::int64_t outerStep;
    std::int64_t depthStep;
    /// Optional: what to subtract, by the index whose step is 1.
    const double* means = nullptr;

    /// The whole block calls. Neighbouring threads read neighbouring values.
    template <typename T>
    __device__ void load(T (&panel)[tileDepth][tile + 1], std::int64_t firstOuter,
                         std::int64_t firstDepth, std::int64_t endDepth) const {
#pragma unroll
        for (int index = int(threadIdx.x); index < tile * tileDepth; index += threads) {
            const int across = depthStep == 1 ? index / tileDepth : index % tile;
            const int down = depthStep == 1 ? index % tileDepth : index / tile;
            const std::int64_t outer = firstOuter + across;
            const std::int64_t depth = firstDepth + down;
            T value = 0;
            if (outer < outers && depth < endDepth) {
                value = values[outer * outerStep + depth * depthStep];
                if (means != nullptr)
                    value -= means[depthStep == 1 ? depth : outer];
            }
            panel[down][across] = value;
        }
    }
};

/// Where the sums begin and end. Both have a value for each right vector in a row.
template <typename T>
struct Sums {
    T* result;
    /// Null for zeros. With a `startStep` of 0, one row serves all.
    const T* start = nullptr;
    std::int64_t startStep = 0;
};

// A block makes 64 x 64 sums over one band of the depth, and each thread 4 x 4 of them. Each band
// has a result of its own.
template <typename T, typename Right>
__global__ void __launch_bounds__(threads)
    productKernel(Operand<float> left, Operand<Right> right, std::int64_t depth,
                  std::int64_t bandDepth, Sums<T> sums) {
    __shared__ T leftPanel[tileDepth][tile + 1];
    __shared__ T rightPanel[tileDepth][tile + 1];
    const std::int64_t top = std::int64_t(blockIdx.x) * tile;
    const std::int64_t side = std::int64_t(blockIdx.y) * tile;
    const int down = int(threadIdx.x / 16);
    const int across = int(threadIdx.x % 16);
    T own[4][4] = {};
    const auto forEachSum = [&](const auto& use) {
#pragma unroll
        for (int place = 0; place < 16; ++place) {
            const std::int64_t row = top + down + place / 4 * 16L;
            const std::int64_t column = side + across + place % 4 * 16L;
            if (row < left.outers && column < right.outers)
                use(own[place / 4][place % 4], row, column);
        }
    };
    if (sums.start != nullptr) {
        forEachSum([&](T& sum, std::int64_t row, std::int64_t column) {
            sum = sums.start[row * sums.startStep + column];
        });
    }
    const std::int64_t end = min(depth, (blockIdx.z + 1) * bandDepth);
    for (std::int64_t first = blockIdx.z * bandDepth; first < end; first += tileDepth) {
        __syncthreads();
        left.load(leftPanel, top, first, end);
        right.load(rightPanel, side, first, end);
        __syncthreads();
#pragma unroll 4
        for (int step = 0; step < tileDepth; ++step) {
#pragma unroll
            for (int place = 0; place < 16; ++place) {
                own[place / 4][place % 4] += leftPanel[step][down + place / 4 * 16] *
                                             rightPanel[step][across + place % 4 * 16];
            }
        }
    }
    forEachSum([&](T& sum, std::int64_t row, std::int64_t column) {
        sums.result[(blockIdx.z * left.outers + row) * right.outers + column] = sum;
    });
}

template <typename T, typename Right>
void multiply(const Gpu& gpu, const Operand<float>& left, const Operand<Right>& right,
              std::int64_t depth, std::int64_t bandDepth, const Sums<T>& sums) {
    const dim3 grid(divideUp(left.outers, tile), divideUp(right.outers, tile),
                    divideUp(depth, bandDepth));
    productKernel<<<grid, threads, 0, gpu.stream()>>>(left, right, depth, bandDepth, sums);
    checkLaunch();
}

// A thread per column.
__global__ void addRowsKernel(const float* values, std::int64_t rows, std::int64_t columns,
                              double factor, double* sums) {
    const std::int64_t column = std::int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (column >= columns)
        return;
    double sum = sums[column];
#pragma unroll 16
    for (std::int64_t row = 0; row < rows; ++row)
        sum += values[row * columns + column] * factor;
    sums[column] = sum;
}

void addRows(const Gpu& gpu, const float* values, std::int64_t rows, std::int64_t columns,
             double factor, double* sums) {
    addRowsKernel<<<int(divideUp(columns, 64)), 64, 0, gpu.stream()>>>(values, rows, columns,
                                                                       factor, sums);
    checkLaunch();
}

} // namespace

std::vector<double> CudaSample::addUpColumns(double factor, Monitor& monitor) {
    m_image.fill(m_columns, 0);
    for (std::int64_t first = 0; first < m_rows; first += roundRows) {
        addRows(m_gpu, row(first), std::min(roundRows, m_rows - first), m_columns, factor,
                m_image.data());
        m_gpu.finish(monitor);
    }
    return m_image.read();
}

PaddedTable<double> CudaSample::scatter(std::span<const double> means,
                                        const PaddedTable<double>* basis, Monitor& monitor) {
    const int lanes = basis != nullptr ? basis->lanes() : m_columns;
    m_means.assign(means);
    if (basis != nullptr) {
        m_basis.assign({basis->row(0), basis->row(m_columns)});
        m_scores.resize(std::min(roundRows, m_rows) * lanes);
    }
    double* image = m_image.fill(std::size_t(m_columns) * lanes, 0);
    for (std::int64_t first = 0; first < m_rows; first += roundRows) {
        const std::int64_t rows = std::min(roundRows, m_rows - first);
        const Operand<float> columns{row(first), m_columns, 1, m_columns, m_means.data()};
        if (basis != nullptr) {
            multiply<double, double>(m_gpu, {row(first), rows, m_columns, 1, m_means.data()},
                                     {m_basis.data(), lanes, 1, lanes}, m_columns, m_columns,
                                     {m_scores.data()});
            multiply<double, double>(m_gpu, columns, {m_scores.data(), lanes, 1, lanes}, rows, rows,
                                     {image, image, lanes});
        } else {
            multiply<double, float>(m_gpu, columns, columns, rows, rows, {image, image, lanes});
        }
        m_gpu.pace(monitor, Phase::Preparing, double(first) / double(m_rows));
    }
    return readImage(lanes, monitor);
}

PaddedTable<double> CudaSample::scatterInBands(std::span<const float> start,
                                               const PaddedTable<float>& basis,
                                               std::int64_t bandRows, Monitor& monitor) {
    const int lanes = basis.lanes();
    const std::int64_t size = std::int64_t(m_columns) * lanes;
    const std::int64_t step = roundUp(std::min(roundRows, m_rows), bandRows);
    m_start.assign(start);
    m_floatBasis.assign({basis.row(0), basis.row(m_columns)});
    float* scores = m_floatScores.resize(step * lanes);
    float* bandImages = m_bandImages.resize(step / bandRows * size);
    m_image.fill(size, 0);
    for (std::int64_t first = 0; first < m_rows; first += step) {
        const std::int64_t rows = std::min(step, m_rows - first);
        multiply<float, float>(m_gpu, {row(first), rows, m_columns, 1},
                               {m_floatBasis.data(), lanes, 1, lanes}, m_columns, m_columns,
                               {scores, m_start.data()});
        multiply<float, float>(m_gpu, {row(first), m_columns, 1, m_columns},
                               {scores, lanes, 1, lanes}, rows, bandRows, {bandImages});
        addRows(m_gpu, bandImages, divideUp(rows, bandRows), size, 1, m_image.data());
        m_gpu.pace(monitor, Phase::Preparing, double(first) / double(m_rows));
    }
    return readImage(lanes, monitor);
}

PaddedTable<double> CudaSample::readImage(int lanes, Monitor& monitor) {
    m_gpu.finish(monitor);
    const std::vector<double> values = m_image.read();
    PaddedTable<double> image(m_columns, lanes);
    for (std::int64_t column = 0; column < m_columns; ++column)
        std::copy_n(&values[column * lanes], lanes, image.row(column));
    return image;
}

} // namespace lloydscope::cuda
