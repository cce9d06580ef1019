#include "core/cuda/seeding/BatchKernels.h"

#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/search/TopTwo.cuh"

// This file is compiled without fused multiply-add, so that its floats are rounded as the host's.

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / 32;

__device__ std::uint16_t halfOfWhole(int value) {
    return __half_as_ushort(__int2half_rn(value));
}

__device__ int wholeOfHalf(std::uint16_t bits) {
    return __half2int_rn(__ushort_as_half(bits));
}

__device__ std::int64_t halfOffset(const DeviceClusters& clusters, int cluster, int half) {
    return (2LL * cluster + half) * clusters.columns;
}

// `width` lanes share a row.
template <typename Row>
__global__ void __launch_bounds__(threads)
    sketchKernel(Matrix matrix, DeviceSketchPlan plan, HalfRows sketch, int width) {
    for (std::int64_t index = threadInGrid() / width; index < plan.size;
         index += threadsInGrid() / width) {
        const Row row = rowOf<Row>(matrix, plan.rows != nullptr ? plan.rows[index] : index);
        std::uint16_t* target = sketch.values + plan.places[index] * sketch.stride;
#pragma unroll 4
        for (int column = lane() % width; column < sketch.stride; column += width) {
            target[column] = column < matrix.columns
                                 ? halfOfWhole(toSketch(loadValue(row, column), plan.centre[column],
                                                        plan.factor))
                                 : 0;
        }
    }
}

// A thread per value.
__global__ void __launch_bounds__(threads)
    adoptKernel(const std::int16_t* values, int stride, std::int64_t count, HalfRows sketch) {
    for (std::int64_t index = threadInGrid(); index < count * sketch.stride;
         index += threadsInGrid()) {
        const std::int64_t row = index / sketch.stride;
        const std::int64_t column = index % sketch.stride;
        sketch.values[index] = column < stride ? halfOfWhole(values[row * stride + column]) : 0;
    }
}

/// A warp gives a cluster the averages that `averagesOf(column)` returns, and all that follows from
/// them.
template <typename Averages>
__device__ void setAverages(const DeviceClusters& clusters, int cluster, ClusterState& state,
                            const Averages& averagesOf) {
    const auto pointAt = [&](int column) -> std::uint16_t& {
        return clusters.points.at(cluster, column / 8)[column % 8];
    };
    const float share = state.upperShare();
    int square = 0;
    int axisSquare = 0;
    int threshold = 0;
    // All loads of a stretch come before its stores, so that they are under way together.
    constexpr int stretch = 4;
    for (int first = lane(); first < clusters.columns; first += 32 * stretch) {
        float2 halves[stretch] = {};
#pragma unroll
        for (int own = 0; own < stretch; ++own)
            halves[own] =
                averagesOf(first + 32 * own < clusters.columns ? first + 32 * own : first);
#pragma unroll
        for (int own = 0; own < stretch; ++own) {
            const int column = first + 32 * own;
            if (column >= clusters.columns)
                break;
            const WholeColumn whole(halves[own].x, halves[own].y, share);
            for (int half = 0; half < 2; ++half) {
                const std::int64_t place = halfOffset(clusters, cluster, half) + column;
                clusters.averages[place] = half == 0 ? halves[own].x : halves[own].y;
                clusters.sums[place] = 0;
            }
            clusters.axes[std::int64_t(cluster) * clusters.columns + column] =
                std::int16_t(whole.axis);
            pointAt(column) = halfOfWhole(-whole.point);
            square += whole.point * whole.point;
            axisSquare += whole.axis * whole.axis;
            threshold += whole.axis * whole.middle;
        }
    }
    if (clusters.radius > 0) {
        const float factor = towardSphere(sumOverLanes(square), clusters.radius);
        square = 0;
        for (int column = lane(); column < clusters.columns; column += 32) {
            const int point = nearestWhole(float(wholeOfHalf(pointAt(column))) * factor);
            pointAt(column) = halfOfWhole(point);
            square += point * point;
        }
    }
    state.square = sumOverLanes(square);
    state.axisSquare = sumOverLanes(axisSquare);
    state.threshold = sumOverLanes(threshold);
}

/// All lanes call, once they have read the state that this replaces.
__device__ void setState(const DeviceClusters& clusters, int cluster, const ClusterState& state) {
    __syncwarp();
    if (lane() == 0) {
        clusters.states[cluster] = state;
        clusters.points.biases[cluster] = float(state.bias());
        clusters.tallies[cluster] = {};
    }
}

// A warp per seed.
__global__ void __launch_bounds__(threads)
    seedKernel(DeviceClusters clusters, HalfRows sketch, RowSet seeds, int first) {
    for (std::uint32_t index = threadInGrid() / 32; index < seeds.capacity;
         index += threadsInGrid() / 32) {
        const std::uint16_t* row = sketch.row(seeds[index]);
        ClusterState state;
        setAverages(clusters, first + int(index), state, [&](int column) {
            const auto value = float(wholeOfHalf(row[column]));
            return float2{value, value};
        });
        setState(clusters, first + int(index), state);
    }
    for (int place = clusters.k + int(threadInGrid()); place < clusters.points.paddedK;
         place += int(threadsInGrid()))
        clusters.points.biases[place] = infinity;
}

// A thread per row, which meets eight centroids at a time.
__global__ void __launch_bounds__(threads)
    directRankKernel(const __grid_constant__ Screen screen, RowSet rows, Ranking* rankings) {
    awaitEarlierKernels();
    if (threadInGrid() >= rows.capacity)
        return;
    const auto* values = reinterpret_cast<const uint4*>(screen.rows.row(rows[threadInGrid()]));
    Ranking ranking{infinity, infinity, 0};
    for (int first = 0; first < screen.query.k; first += 8) {
        float scores[8] = {};
        for (int octet = 0; 8 * octet < screen.rows.stride; ++octet) {
            const uint4 x = values[octet];
#pragma unroll
            for (int own = 0; own < 8; ++own) {
                const uint4 c =
                    *reinterpret_cast<const uint4*>(screen.rivals.at(first + own, octet));
                for (const uint2 words : {uint2{x.x, c.x}, {x.y, c.y}, {x.z, c.z}, {x.w, c.w}}) {
                    const float2 a = __half22float2(*reinterpret_cast<const __half2*>(&words.x));
                    const float2 b = __half22float2(*reinterpret_cast<const __half2*>(&words.y));
                    scores[own] = fmaf(a.x, b.x, fmaf(a.y, b.y, scores[own]));
                }
            }
        }
#pragma unroll
        for (int own = 0; own < 8; ++own)
            ranking.add(scores[own] + screen.rivals.biases[first + own], first + own);
    }
    rankings[threadInGrid()] = ranking;
}

// A warp per row.
__global__ void __launch_bounds__(threads)
    tallyKernel(DeviceClusters clusters, HalfRows sketch, RowSet rows, const Ranking* rankings,
                int firstPosition, Batch::Stage stage, BatchTally* all) {
    __shared__ std::int64_t ofWarps[warps][2];
    awaitEarlierKernels();
    std::int64_t gaps = 0;
    std::int64_t error = 0;
    for (std::uint32_t index = threadInGrid() / 32; index < rows.capacity;
         index += threadsInGrid() / 32) {
        const Ranking ranking = rankings[index];
        if (!(ranking.best < ranking.second))
            continue;
        const int cluster = ranking.index;
        const ClusterState state = clusters.states[cluster];
        const std::uint16_t* row = sketch.row(rows[index]);
        const std::int16_t* axis = clusters.axes + std::int64_t(cluster) * clusters.columns;
        int height = 0;
        int square = 0;
#pragma unroll 4
        for (int column = lane(); column < clusters.columns; column += 32) {
            const int value = wholeOfHalf(row[column]);
            height += value * axis[column];
            square += value * value;
        }
        const int half = state.halfOf(sumOverLanes(height), firstPosition + int(index), stage);
        std::int32_t* sums = clusters.sums + halfOffset(clusters, cluster, half);
#pragma unroll 4
        for (int column = lane(); column < clusters.columns; column += 32)
            atomicAdd(sums + column, wholeOfHalf(row[column]));

        const std::int64_t gap = int(ranking.second) - int(ranking.best);
        gaps += gap;
        error += int(ranking.best) + state.bonus + sumOverLanes(square) / 2;
        if (lane() == 0) {
            atomicAdd(&clusters.tallies[cluster].counts[half], 1);
            atomicAdd64(&clusters.tallies[cluster].gaps, gap);
        }
    }
    if (lane() < 2)
        ofWarps[warpInBlock()][lane()] = lane() == 0 ? gaps : error;
    __syncthreads();
    if (threadIdx.x < 2) {
        std::int64_t total = 0;
        for (const auto& ofWarp : ofWarps)
            total += ofWarp[threadIdx.x];
        atomicAdd64(threadIdx.x == 0 ? &all->gaps : &all->error, total);
    }
}

// A warp per cluster.
__global__ void __launch_bounds__(threads)
    updateKernel(DeviceClusters clusters, Batch batch, const BatchTally* all, BatchTally* next) {
    awaitEarlierKernels();
    if (threadInGrid() == 0)
        *next = {};
    const auto cluster = int(threadInGrid() / 32);
    if (cluster >= clusters.k)
        return;
    ClusterState state = clusters.states[cluster];
    const ClusterUpdate change(state, batch, clusters.tallies[cluster]);
    if (change.movesAverages()) {
        const std::int64_t lower = halfOffset(clusters, cluster, 0);
        const std::int64_t upper = halfOffset(clusters, cluster, 1);
        setAverages(clusters, cluster, state, [&](int column) {
            float2 halves{clusters.averages[lower + column], clusters.averages[upper + column]};
            change.move(halves.x, halves.y, clusters.sums[lower + column],
                        clusters.sums[upper + column]);
            return halves;
        });
    }
    state.bonus = bonusOf(state, batch, *all);
    setState(clusters, cluster, state);
}

// A warp per split. The child goes first, as it needs the parent's upper half.
__global__ void __launch_bounds__(threads)
    splitKernel(DeviceClusters clusters, const Split* splits, int count) {
    const auto index = int(threadInGrid() / 32);
    if (index >= count)
        return;
    const Split split = splits[index];
    const ClusterState before = clusters.states[split.parent];
    for (int half = 1; half >= 0; --half) {
        const int cluster = half == 1 ? split.child : split.parent;
        const float* source = clusters.averages + halfOffset(clusters, split.parent, half);
        ClusterState state = before.splitOff(half);
        setAverages(clusters, cluster, state,
                    [&](int column) { return float2{source[column], source[column]}; });
        setState(clusters, cluster, state);
    }
}

// A warp per cluster.
__global__ void __launch_bounds__(threads)
    centroidKernel(DeviceClusters clusters, const double* centre, double factor, float* centroids) {
    const auto cluster = int(threadInGrid() / 32);
    if (cluster >= clusters.k)
        return;
    const float share = clusters.states[cluster].upperShare();
    const float* lower = clusters.averages + halfOffset(clusters, cluster, 0);
    const float* upper = clusters.averages + halfOffset(clusters, cluster, 1);
    for (int column = lane(); column < clusters.columns; column += 32) {
        centroids[std::int64_t(cluster) * clusters.columns + column] = float(
            fromSketch(mixHalves(lower[column], upper[column], share), centre[column], factor));
    }
}

int warpGrid(std::int64_t items) {
    return int(divideUp(items, warps));
}

} // namespace

void sketchRows(const Gpu& gpu, const Matrix& matrix, const DeviceSketchPlan& plan,
                const HalfRows& sketch) {
    const int width = std::min(32, int(std::bit_ceil(unsigned(sketch.stride))));
    const int grid = gpu.grid(divideUp(plan.size * width, threads), threads, 8);
    const auto kernel = matrix.isNarrow() ? sketchKernel<NarrowRow> : sketchKernel<FloatRow>;
    kernel<<<grid, threads, 0, gpu.stream()>>>(matrix, plan, sketch, width);
    checkLaunch();
}

void adoptSketchRows(const Gpu& gpu, const std::int16_t* values, int stride, std::int64_t count,
                     const HalfRows& sketch) {
    const int grid = gpu.grid(divideUp(count * sketch.stride, threads), threads, 8);
    adoptKernel<<<grid, threads, 0, gpu.stream()>>>(values, stride, count, sketch);
    checkLaunch();
}

void seedClusters(const Gpu& gpu, const DeviceClusters& clusters, const HalfRows& sketch,
                  RowSet seeds, int first) {
    const int grid = gpu.grid(warpGrid(seeds.capacity), threads, 4);
    seedKernel<<<grid, threads, 0, gpu.stream()>>>(clusters, sketch, seeds, first);
    checkLaunch();
}

void rankDirectly(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings) {
    launchChained(gpu, {int(divideUp(rows.capacity, threads)), threads}, directRankKernel, screen,
                  rows, static_cast<Ranking*>(rankings));
}

void tallyRows(const Gpu& gpu, const DeviceClusters& clusters, const HalfRows& sketch, RowSet rows,
               const void* rankings, int position, Batch::Stage stage, BatchTally* all) {
    launchChained(gpu, {gpu.grid(warpGrid(rows.capacity), threads, 8), threads}, tallyKernel,
                  clusters, sketch, rows, static_cast<const Ranking*>(rankings), position, stage,
                  all);
}

void updateClusters(const Gpu& gpu, const DeviceClusters& clusters, const Batch& batch,
                    const BatchTally* all, BatchTally* next) {
    launchChained(gpu, {warpGrid(clusters.k), threads}, updateKernel, clusters, batch, all, next);
}

void splitClusters(const Gpu& gpu, const DeviceClusters& clusters, const Split* splits, int count) {
    splitKernel<<<warpGrid(count), threads, 0, gpu.stream()>>>(clusters, splits, count);
    checkLaunch();
}

void writeCentroids(const Gpu& gpu, const DeviceClusters& clusters, const double* centre,
                    double factor, float* centroids) {
    centroidKernel<<<warpGrid(clusters.k), threads, 0, gpu.stream()>>>(clusters, centre, factor,
                                                                       centroids);
    checkLaunch();
}

} // namespace lloydscope::cuda
