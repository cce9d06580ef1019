#include "core/cuda/DirectAssign.h"
#include "core/cuda/Distances.cuh"
#include "core/cuda/LabelWriter.cuh"
#include "core/cuda/Launch.cuh"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;

/// As many centroids as fit in 16 kB of shared memory, padded with zeros to whole loads.
template <int Columns>
struct CentroidChunk {
    static constexpr int stride = Columns <= 2 ? 2 : int(roundUp(Columns, 4));
    static constexpr int size = 4096 / stride / 8 * 8;

    alignas(16) float values[size * stride];

    /// The whole block calls. Centroids past K lie at infinity, so they never win.
    __device__ void load(const Iteration& iteration, int first) {
        const Matrix centroids{iteration.centroids, iteration.k, iteration.matrix.columns};
        const int count = min(size, (iteration.k - first + 7) / 8 * 8);
        __syncthreads();
#pragma unroll 4
        for (int index = int(threadIdx.x); index < count * stride; index += threads) {
            const int cluster = first + index / stride;
            const int column = index % stride;
            if (cluster >= iteration.k)
                values[index] = infinity;
            else
                values[index] = column < centroids.columns ? centroids.row(cluster)[column] : 0;
        }
        __syncthreads();
    }
};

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

/// Shows the leaders the sums for `Group` centroids, of which the first is number `first`.
template <int Columns, int Rows, int Group>
__device__ void meetGroup(TopTwo<Group> (&leaders)[Rows], const float (&rows)[Rows][Columns],
                          const float* group, int first) {
    constexpr int stride = CentroidChunk<Columns>::stride;
    float sums[Rows][Group] = {};
#pragma unroll
    for (int quad = 0; quad < Group * stride / 4; ++quad) {
        const float4 four = reinterpret_cast<const float4*>(group)[quad];
        const float parts[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int part = 0; part < 4; ++part) {
            const int place = (4 * quad + part) / stride;
            const int column = (4 * quad + part) % stride;
#pragma unroll
            for (int own = 0; own < Rows && column < Columns; ++own)
                sums[own][place] = addDirectTerm(sums[own][place], rows[own][column], parts[part]);
        }
    }
#pragma unroll
    for (int own = 0; own < Rows; ++own)
        leaders[own].template add<true>(sums[own], first);
}

// A thread keeps Rows rows in registers, a block's width apart, and meets every centroid. All lanes
// read the same centroid, which is one broadcast from shared memory, and use it Rows times.
template <int Columns, int Rows, int Group, int PerMultiprocessor>
__global__ void __launch_bounds__(threads, PerMultiprocessor)
    narrowKernel(const __grid_constant__ Iteration iteration, RowSet rows) {
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    __shared__ CentroidChunk<Columns> chunk;
    if (!enterTogether(iteration))
        return;
    LabelWriter writer(iteration, moves);
    const std::uint32_t size = rows.size();
    const std::uint32_t firstStart = blockIdx.x * threads * Rows;
    for (std::uint32_t start = firstStart; start < size; start += threadsInGrid() * Rows) {
        std::uint32_t row[Rows];
        int before[Rows];
        float values[Rows][Columns];
#pragma unroll
        for (int own = 0; own < Rows; ++own)
            row[own] = rows[min(start + threads * own + threadIdx.x, size - 1)];
#pragma unroll
        for (int own = 0; own < Rows; ++own) {
            loadRow(values[own], iteration.matrix, row[own]);
            before[own] = iteration.labels[row[own]];
        }

        TopTwo<Group> leaders[Rows];
        for (int first = 0; first < iteration.k; first += chunk.size) {
            if (start == firstStart || iteration.k > chunk.size)
                chunk.load(iteration, first);
            const int count = min(chunk.size, iteration.k - first);
#pragma unroll 1
            for (int index = 0; index < count; index += Group)
                meetGroup(leaders, values, &chunk.values[index * chunk.stride], first + index);
        }

        Ranking rankings[Rows];
#pragma unroll
        for (int own = 0; own < Rows; ++own)
            rankings[own] = leaders[own].ranking([](int place) { return place; });
#pragma unroll
        for (int own = 0; own < Rows; ++own) {
            const bool present = start + threads * own + threadIdx.x < size;
            const Verdict verdict = settleDirect(iteration, present, row[own], rankings[own]);
            writer.write(present, row[own], before[own], verdict.label, verdict.margin);
        }
    }
    writer.flush();
}

template <int Columns, int Rows, int Group, int PerMultiprocessor>
void launch(const Gpu& gpu, const Iteration& iteration, RowSet rows) {
    const int grid =
        gpu.grid(divideUp(rows.capacity, std::int64_t(threads) * Rows), threads, PerMultiprocessor);
    launchChained(gpu, {grid, threads}, narrowKernel<Columns, Rows, Group, PerMultiprocessor>,
                  iteration, rows);
}

} // namespace

void assignNarrow(const Gpu& gpu, const Iteration& iteration, RowSet rows) {
    const int columns = iteration.matrix.columns;
    if (columns <= 2)
        launch<2, 4, 8, 4>(gpu, iteration, rows);
    else if (columns == 3)
        launch<3, 4, 8, 4>(gpu, iteration, rows);
    else if (columns == 4)
        launch<4, 4, 8, 4>(gpu, iteration, rows);
    else if (columns <= 8)
        launch<8, 2, 4, 6>(gpu, iteration, rows);
    else if (columns <= 12)
        launch<12, 2, 2, 6>(gpu, iteration, rows);
    else
        launch<narrowColumns, 2, 2, 6>(gpu, iteration, rows);
}

} // namespace lloydscope::cuda
