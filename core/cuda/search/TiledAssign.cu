#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/search/DirectTile.cuh"
#include "core/cuda/search/LabelWriter.cuh"
#include "core/cuda/search/Query.h"

namespace lloydscope::cuda {
namespace {

using namespace direct;

// A block takes 64 rows through all centroids, 64 at a time. The 16 x 16 threads each hold the sums
// of 4 rows by 4 centroids, and the 16 threads that share rows lie in one warp.
template <typename Row>
__global__ void __launch_bounds__(threads, 2)
    tiledKernel(const __grid_constant__ Query query, RowSet rows) {
    __shared__ __align__(16) Panel rowPanel;
    __shared__ __align__(16) Panel centroidPanel;
    __shared__ LoggedMove moves[threads / 32 * LabelWriter::queueSize];
    if (!enterTogether(query))
        return;
    LabelWriter writer(query, moves);
    const int columns = query.matrix.columns;
    const Matrix centroids{query.centroids, query.k, columns};

    const std::uint32_t size = rows.size();
    for (std::uint32_t start = blockIdx.x * tile; start < size; start += gridDim.x * tile) {
        Row rowSources[4];
#pragma unroll
        for (int own = 0; own < 4; ++own)
            rowSources[own] = rowOf<Row>(
                query.matrix, rows[min(start + threadIdx.x / depth + 16 * own, size - 1)]);

        TopTwo<4> leaders[4];
        for (int first = 0; first < query.k; first += tile) {
            const int aborted = threadIdx.x == 0 ? *query.abort : 0;
            const float* centroidSources[4];
#pragma unroll
            for (int own = 0; own < 4; ++own)
                centroidSources[own] = centroids.row<float>(
                    min(first + int(threadIdx.x / depth) + 16 * own, query.k - 1));

            float sums[4][4] = {};
            Share rowShare;
            Share centroidShare;
            rowShare.load(rowSources, 0, columns);
            centroidShare.load(centroidSources, 0, columns);
            for (int column = 0; column < columns; column += depth) {
                if (__syncthreads_or(aborted) != 0) {
                    query.record->halted = 1;
                    return;
                }
                rowShare.store(rowPanel);
                centroidShare.store(centroidPanel);
                __syncthreads();
                rowShare.load(rowSources, column + depth, columns);
                centroidShare.load(centroidSources, column + depth, columns);
                accumulate(sums, rowPanel, centroidPanel);
            }

            const int firstOwn = first + 4 * int(threadIdx.x % 16);
#pragma unroll
            for (int own = 0; own < 4; ++own) {
#pragma unroll
                for (int place = 0; place < 4; ++place) {
                    if (firstOwn + place >= query.k)
                        sums[own][place] = infinity;
                }
                leaders[own].add(sums[own], firstOwn);
            }
        }

        // The first four of the 16 threads settle one row each.
        Ranking ranking{};
#pragma unroll
        for (int own = 0; own < 4; ++own) {
            Ranking merged = leaders[own].ranking([](int place) { return place; });
            merged.mergeOverLanes(16);
            if (lane() % 16 == own)
                ranking = merged;
        }
        const std::uint32_t position = start + threadIdx.x / 16 * 4 + lane() % 16;
        const bool present = lane() % 16 < 4 && position < size;
        const std::uint32_t row = rows[min(position, size - 1)];
        const Verdict verdict = settleDirect<Row>(query, present, row, ranking);
        writer.write(present, row, query.labels[row], verdict.label, verdict.margin);
    }
    writer.flush();
}

} // namespace

void assignTiled(const Gpu& gpu, const Query& query, RowSet rows) {
    const int grid = gpu.grid(divideUp(rows.capacity, tile), threads, 2);
    launchChained(gpu, {grid, threads},
                  query.matrix.isNarrow() ? tiledKernel<NarrowRow> : tiledKernel<FloatRow>, query,
                  rows);
}

} // namespace lloydscope::cuda
