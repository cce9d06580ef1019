#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/search/Distances.cuh"
#include "core/cuda/search/LabelWriter.cuh"
#include "core/cuda/search/Query.h"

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
    __device__ void load(const Query& query, int first) {
        const Matrix centroids{query.centroids, query.k, query.matrix.columns};
        const int count = min(size, (query.k - first + 7) / 8 * 8);
        __syncthreads();
#pragma unroll 4
        for (int index = int(threadIdx.x); index < count * stride; index += threads) {
            const int cluster = first + index / stride;
            const int column = index % stride;
            if (cluster >= query.k)
                values[index] = infinity;
            else
                values[index] =
                    column < centroids.columns ? centroids.row<float>(cluster)[column] : 0;
        }
        __syncthreads();
    }
};

template <typename Row, int Columns>
__device__ void loadRow(float (&values)[Columns], const Matrix& matrix, std::uint32_t row) {
    const Row source = rowOf<Row>(matrix, row);
    if constexpr (Columns % 4 == 0 && std::is_same_v<Row, FloatRow>) {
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
        values[column] = column < matrix.columns ? loadValue(source, column) : 0;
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
template <typename Row, int Columns, int Rows, int Group, int PerMultiprocessor>
__global__ void __launch_bounds__(threads, PerMultiprocessor)
    fewColumnsKernel(const __grid_constant__ Query query, RowSet rows) {
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    __shared__ CentroidChunk<Columns> chunk;
    if (!enterTogether(query))
        return;
    LabelWriter writer(query, moves);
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
            loadRow<Row>(values[own], query.matrix, row[own]);
            before[own] = query.labels[row[own]];
        }

        TopTwo<Group> leaders[Rows];
        for (int first = 0; first < query.k; first += chunk.size) {
            if (start == firstStart || query.k > chunk.size)
                chunk.load(query, first);
            const int count = min(chunk.size, query.k - first);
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
            const Verdict verdict = settleDirect<Row>(query, present, row[own], rankings[own]);
            writer.write(present, row[own], before[own], verdict.label, verdict.margin);
        }
    }
    writer.flush();
}

template <int Columns, int Rows, int Group, int PerMultiprocessor>
void launch(const Gpu& gpu, const Query& query, RowSet rows) {
    const int grid =
        gpu.grid(divideUp(rows.capacity, std::int64_t(threads) * Rows), threads, PerMultiprocessor);
    launchChained(gpu, {grid, threads},
                  query.matrix.isNarrow()
                      ? fewColumnsKernel<NarrowRow, Columns, Rows, Group, PerMultiprocessor>
                      : fewColumnsKernel<FloatRow, Columns, Rows, Group, PerMultiprocessor>,
                  query, rows);
}

} // namespace

void assignFewColumns(const Gpu& gpu, const Query& query, RowSet rows) {
    const int columns = query.matrix.columns;
    if (columns <= 2)
        launch<2, 4, 8, 4>(gpu, query, rows);
    else if (columns == 3)
        launch<3, 4, 8, 4>(gpu, query, rows);
    else if (columns == 4)
        launch<4, 4, 8, 4>(gpu, query, rows);
    else if (columns <= 8)
        launch<8, 2, 4, 6>(gpu, query, rows);
    else if (columns <= 12)
        launch<12, 2, 2, 6>(gpu, query, rows);
    else
        launch<fewColumns, 2, 2, 6>(gpu, query, rows);
}

} // namespace lloydscope::cuda
