#include "core/cuda/DirectAssign.h"
#include "core/cuda/Distances.cuh"
#include "core/cuda/LabelWriter.cuh"
#include "core/cuda/Launch.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;
constexpr int centroidPadding = 8;

/// Packed centroids are padded with zeros to whole 16-byte loads.
constexpr int packedColumns(int columns) {
    return int(roundUp(columns, 4));
}

// One thread per packed value. Centroids past K lie at infinity, so they never win.
__global__ void packKernel(Iteration iteration, float* packed, std::int64_t size) {
    if (!enter(iteration))
        return;
    const int columns = iteration.matrix.columns;
    for (std::int64_t index = threadInGrid(); index < size; index += threadsInGrid()) {
        const std::int64_t cluster = index / packedColumns(columns);
        const int column = int(index % packedColumns(columns));
        if (cluster >= iteration.k)
            packed[index] = infinity;
        else
            packed[index] = column < columns ? iteration.centroids[cluster * columns + column] : 0;
    }
}

template <int Columns>
__device__ void loadRow(float (&values)[Columns], const Matrix& matrix, std::uint32_t row) {
    const float* source = matrix.row(row);
    if constexpr (Columns % 4 == 0) {
        if (matrix.columns == Columns &&
            reinterpret_cast<std::uintptr_t>(matrix.values) % 16 == 0) {
#pragma unroll
            for (int column = 0; column < Columns; column += 4) {
                const float4 four = __ldg(reinterpret_cast<const float4*>(source + column));
                values[column] = four.x;
                values[column + 1] = four.y;
                values[column + 2] = four.z;
                values[column + 3] = four.w;
            }
            return;
        }
    }
#pragma unroll
    for (int column = 0; column < Columns; ++column)
        values[column] = column < matrix.columns ? __ldg(source + column) : 0;
}

// A thread keeps Rows rows in registers, 32 positions apart, and meets every centroid. All lanes
// read the same centroid, which is one broadcast from the L1 cache, and use it Rows times.
template <int Columns, int Rows, int Group>
__global__ void __launch_bounds__(threads, 5)
    narrowKernel(const __grid_constant__ Iteration iteration, const float* __restrict__ packed,
                 RowSet rows) {
    if (!enter(iteration))
        return;
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    LabelWriter writer(iteration, moves);
    constexpr int stride = packedColumns(Columns);

    const std::uint32_t size = rows.size();
    for (std::uint32_t start = threadInGrid() / 32 * 32 * Rows; start < size;
         start += threadsInGrid() * Rows) {
        std::uint32_t row[Rows];
        int before[Rows];
        float values[Rows][Columns];
#pragma unroll
        for (int own = 0; own < Rows; ++own)
            row[own] = rows[min(start + 32 * own + lane(), size - 1)];
#pragma unroll
        for (int own = 0; own < Rows; ++own) {
            loadRow(values[own], iteration.matrix, row[own]);
            before[own] = iteration.labels[row[own]];
        }

        TopTwo<Group> leaders[Rows];
        for (int first = 0; first < iteration.k; first += Group) {
            const auto* group =
                reinterpret_cast<const float4*>(packed + std::int64_t(first) * stride);
            float sums[Rows][Group] = {};
#pragma unroll
            for (int place = 0; place < Group; ++place) {
#pragma unroll
                for (int quad = 0; quad < stride / 4; ++quad) {
                    const float4 four = __ldg(group + place * stride / 4 + quad);
                    const float centroid[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
                    for (int own = 0; own < Rows; ++own) {
#pragma unroll
                        for (int part = 0; part < 4 && 4 * quad + part < Columns; ++part) {
                            sums[own][place] = addDirectTerm(
                                sums[own][place], values[own][4 * quad + part], centroid[part]);
                        }
                    }
                }
            }
#pragma unroll
            for (int own = 0; own < Rows; ++own)
                leaders[own].add(sums[own], first);
        }

#pragma unroll
        for (int own = 0; own < Rows; ++own) {
            const bool present = start + 32 * own + lane() < size;
            const Ranking ranking = leaders[own].ranking([](int place) { return place; });
            const Verdict verdict = settleDirect(iteration, present, row[own], ranking);
            writer.write(present, row[own], before[own], verdict.label, verdict.margin);
        }
    }
    writer.flush();
}

template <int Columns, int Rows, int Group>
void launch(const Gpu& gpu, const Iteration& iteration, const float* packed, RowSet rows) {
    static_assert(centroidPadding % Group == 0);
    const int grid = gpu.grid(divideUp(rows.capacity, std::int64_t(threads) * Rows), threads, 5);
    launchChained(gpu, {grid, threads}, narrowKernel<Columns, Rows, Group>, iteration, packed,
                  rows);
}

} // namespace

std::size_t narrowCentroidSize(int k, int columns) {
    return roundUp(k, centroidPadding) * packedColumns(columns);
}

void packNarrowCentroids(const Gpu& gpu, const Iteration& iteration, float* packed) {
    const auto size = std::int64_t(narrowCentroidSize(iteration.k, iteration.matrix.columns));
    launchChained(gpu, {gpu.grid(divideUp(size, 256), 256, 4), 256}, packKernel, iteration, packed,
                  size);
}

void assignNarrow(const Gpu& gpu, const Iteration& iteration, const float* packed, RowSet rows) {
    const int columns = iteration.matrix.columns;
    if (columns <= 2)
        launch<2, 4, 8>(gpu, iteration, packed, rows);
    else if (columns == 3)
        launch<3, 4, 8>(gpu, iteration, packed, rows);
    else if (columns == 4)
        launch<4, 4, 8>(gpu, iteration, packed, rows);
    else if (columns <= 8)
        launch<8, 2, 4>(gpu, iteration, packed, rows);
    else if (columns <= 12)
        launch<12, 2, 4>(gpu, iteration, packed, rows);
    else
        launch<narrowColumns, 2, 4>(gpu, iteration, packed, rows);
}

} // namespace lloydscope::cuda
