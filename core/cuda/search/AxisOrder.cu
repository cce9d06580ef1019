#include "core/cuda/search/AxisOrder.h"

#include "core/cuda/runtime/Launch.cuh"
#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/runtime/RowPasses.h"
#include "core/cuda/runtime/Warp.cuh"
#include "core/kmeans/ScreenFrame.h"

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;
constexpr int rowsPerThread = 8;

/// The places are cut into bands of whole tiles. A row's bucket names its first band and its last.
constexpr int bands = 32;
constexpr int buckets = bands * bands;

__host__ __device__ int placesPerBand(int k) {
    constexpr int unit = screenCentroidPadding;
    return (k + bands * unit - 1) / (bands * unit) * unit;
}

// A warp per row. Clamping brings no two heights farther apart.
template <typename Row>
__global__ void __launch_bounds__(threads)
    heightKernel(Matrix matrix, RowSet range, DeviceFrame frame, const double* axis,
                 float* heights) {
    awaitEarlierKernels();
    for (std::uint32_t position = threadInGrid() / 32; position < range.capacity;
         position += threadsInGrid() / 32) {
        const Row row = rowOf<Row>(matrix, range[position]);
        double sum = 0;
#pragma unroll 4
        for (int column = lane(); column < matrix.columns; column += 32)
            sum = fma(double(row[column]) - frame.centre[column], axis[column], sum);
        sum = sumOverLanes(sum) * frame.scale;
        if (lane() == 0)
            heights[range[position]] = float(fmin(fmax(sum, -0x1p100), 0x1p100));
    }
}

// A warp per centroid counts those before it, which costs little beside a pass over the rows.
__global__ void __launch_bounds__(threads)
    placeKernel(Query query, const float* heights, float* sorted, std::uint32_t* members,
                std::uint8_t* twins) {
    const auto cluster = int(threadInGrid() / 32);
    if (!enter(query) || cluster >= query.k)
        return;
    const float own = heights[cluster];
    int before = 0;
    int firstOfHeight = cluster;
#pragma unroll 8
    for (int other = lane(); other < query.k; other += 32) {
        before += int(heights[other] < own || (heights[other] == own && other < cluster));
        firstOfHeight = heights[other] == own ? min(firstOfHeight, other) : firstOfHeight;
    }
    const int place = sumOverLanes(before);
    for (int step = 16; step > 0; step /= 2)
        firstOfHeight = min(firstOfHeight, __shfl_xor_sync(allLanes, firstOfHeight, step));

    const Matrix centroids{query.centroids, query.k, query.matrix.columns};
    bool isTwin = firstOfHeight < cluster;
    for (int column = lane(); isTwin && column < centroids.columns; column += 32)
        isTwin =
            centroids.row<float>(firstOfHeight)[column] == centroids.row<float>(cluster)[column];
    isTwin = __all_sync(allLanes, int(isTwin)) != 0;
    if (isTwin)
        query.record->hasTwins = 1;
    if (lane() == 0) {
        twins[place] = isTwin ? 1 : 0;
        sorted[place] = own;
        members[place] = cluster;
    }
}

/// A block's rows, counted by bucket in shared memory.
class BucketedRows {
public:
    /// The whole block calls.
    __device__ BucketedRows(int k, const AxisWindows& windows, RowSet rows, std::uint32_t* counts) {
        // The heights on either side of each boundary between bands.
        __shared__ float below[bands];
        __shared__ float above[bands];
        if (threadIdx.x < bands) {
            const int next = int(threadIdx.x + 1) * placesPerBand(k);
            below[threadIdx.x] = next < k ? windows.centroidHeights[next - 1] : infinity;
            above[threadIdx.x] = next < k ? windows.centroidHeights[next] : infinity;
        }
        for (int bucket = int(threadIdx.x); bucket < buckets; bucket += threads)
            counts[bucket] = 0;
        __syncthreads();

        const std::uint32_t size = rows.size();
#pragma unroll
        for (int own = 0; own < rowsPerThread; ++own) {
            m_rows[own] = rows[min(position(own), size - 1)];
            const float height = windows.rowHeights[m_rows[own]];
            // The next distance is likely to be within a tenth of the last.
            const float reach = fminf(1.1F * windows.reaches[m_rows[own]], 0x1p110F);
            const int first = countUnder(below, __fsub_rd(height, reach));
            const int last = countUnder(above, __fadd_ru(height, reach));
            m_buckets[own] = min(first, last) * bands + max(first, last);
            m_ranks[own] = position(own) < size ? atomicAdd(counts + m_buckets[own], 1) : 0;
        }
        __syncthreads();
    }

    /// Calls `use(position, row, bucket, rank in the block's part of the bucket)` for this
    /// thread's.
    template <typename Use>
    __device__ void forEach(std::uint32_t size, const Use& use) const {
#pragma unroll
        for (int own = 0; own < rowsPerThread; ++own) {
            if (position(own) < size)
                use(position(own), m_rows[own], m_buckets[own], m_ranks[own]);
        }
    }

    static __device__ std::uint32_t blockStart() { return blockIdx.x * threads * rowsPerThread; }

private:
    static __device__ std::uint32_t position(int own) {
        return blockStart() + own * threads + threadIdx.x;
    }

    /// The last of the ascending `heights` is infinite.
    static __device__ int countUnder(const float* heights, float limit) {
        int count = 0;
#pragma unroll
        for (int step = bands / 2; step > 0; step /= 2)
            count += heights[count + step - 1] < limit ? step : 0;
        return count;
    }

    std::uint32_t m_rows[rowsPerThread];
    int m_buckets[rowsPerThread];
    std::uint32_t m_ranks[rowsPerThread];
};

__global__ void __launch_bounds__(threads)
    countKernel(Query query, AxisWindows windows, RowSet rows, std::uint32_t* totals) {
    if (!enter(query) || BucketedRows::blockStart() >= rows.size())
        return;
    __shared__ std::uint32_t counts[buckets];
    const BucketedRows own(query.k, windows, rows, counts);
    for (int bucket = int(threadIdx.x); bucket < buckets; bucket += threads) {
        if (counts[bucket] > 0)
            atomicAdd(totals + bucket, counts[bucket]);
    }
}

// One block, with a thread per bucket. It leaves the totals clear for the next sort.
__global__ void __launch_bounds__(buckets)
    planKernel(Query query, std::uint32_t* totals, std::uint32_t* cursors, Window* tiles) {
    if (!enter(query))
        return;
    __shared__ std::uint32_t ofWarps[buckets / 32];
    __shared__ std::uint32_t ends[buckets];
    const std::uint32_t count = totals[threadIdx.x];
    totals[threadIdx.x] = 0;
    std::uint32_t end = sumThroughLane(count);
    if (lane() == 31)
        ofWarps[warpInBlock()] = end;
    __syncthreads();
    end += sumOverLanes(lane() < warpInBlock() ? ofWarps[lane()] : 0);
    ends[threadIdx.x] = end;
    cursors[threadIdx.x] = end - count;
    __syncthreads();

    const std::uint32_t size = ends[buckets - 1];
    const int places = placesPerBand(query.k);
    for (std::uint32_t start = threadIdx.x * windowRows; start < size;
         start += buckets * windowRows) {
        int bucket = 0;
        for (int step = buckets / 2; step > 0; step /= 2)
            bucket += ends[bucket + step - 1] <= start ? step : 0;
        const int first = bucket / bands;
        int last = bucket % bands;
        for (; ends[bucket] < min(start + windowRows, size); ++bucket)
            last = ends[bucket + 1] > ends[bucket] ? max(last, (bucket + 1) % bands) : last;
        tiles[start / windowRows] = {first * places, min((last + 1) * places, query.k)};
    }
}

__global__ void __launch_bounds__(threads)
    scatterKernel(Query query, AxisWindows windows, RowSet rows, std::uint32_t* cursors,
                  std::uint32_t* sorted, const float* values, float* sortedValues) {
    if (!enter(query) || BucketedRows::blockStart() >= rows.size())
        return;
    __shared__ std::uint32_t starts[buckets];
    const BucketedRows own(query.k, windows, rows, starts);
    for (int bucket = int(threadIdx.x); bucket < buckets; bucket += threads) {
        if (starts[bucket] > 0)
            starts[bucket] = atomicAdd(cursors + bucket, starts[bucket]);
    }
    __syncthreads();
    own.forEach(rows.size(),
                [&](std::uint32_t position, std::uint32_t row, int bucket, std::uint32_t rank) {
                    sorted[starts[bucket] + rank] = row;
                    if (values != nullptr)
                        sortedValues[starts[bucket] + rank] = values[position];
                });
}

void measureHeights(const Gpu& gpu, const Matrix& matrix, RowSet range, const DeviceFrame& frame,
                    const double* axis, float* heights) {
    const int grid = gpu.grid(divideUp(range.capacity, threads / 32), threads, 8);
    launchChained(gpu, {grid, threads},
                  matrix.isNarrow() ? heightKernel<NarrowRow> : heightKernel<FloatRow>, matrix,
                  range, frame, axis, heights);
}

} // namespace

bool AxisOrder::fit(int k) {
    // Fewer centroids fill too few tiles, and more take too long to place.
    if (k < 4 * screenCentroidPadding || k > 1 << 16)
        return false;
    const LeadingAxis axis =
        findLeadingAxis(m_rows.copyRows(screenSampleRows(m_rows.matrix().rows)));
    if (axis.share < 0.6)
        return false;
    m_axis.assign(axis.direction);
    return true;
}

void AxisOrder::begin(int k, std::int64_t sliceRows, const DeviceFrame& frame, Monitor& monitor) {
    const std::int64_t rows = m_rows.matrix().rows;
    m_frame = frame;
    // Nearly the largest float, so the first search meets all centroids.
    m_windows = {m_rowHeights.resize(rows), m_reaches.fill(rows, 0x7f),
                 m_centroidHeights.resize(2 * std::size_t(k)) + k,
                 m_tileWindows.resize(divideUp(sliceRows, windowRows))};
    m_members.resize(k);
    m_twins.resize(k);
    m_buckets.fill(2 * std::size_t(buckets), 0);
    m_sortedRows.resize(sliceRows);
    m_rows.forEachSlice(surveyLimit, monitor, [&](const Matrix& staged, RowSet range) {
        measureHeights(m_gpu, staged, range, frame, m_axis.data(), m_rowHeights.data());
    });
}

void AxisOrder::release() noexcept {
    m_windows = {};
    m_rowHeights.release();
    m_reaches.release();
    m_sortedRows.release();
}

void AxisOrder::sortCentroids(const Query& query) {
    float* heights = m_centroidHeights.data();
    measureHeights(m_gpu, {query.centroids, query.k, query.matrix.columns},
                   {0, std::uint32_t(query.k)}, m_frame, m_axis.data(), heights);
    launchChained(m_gpu, {int(divideUp(query.k, threads / 32)), threads}, placeKernel, query,
                  heights, heights + query.k, m_members.data(), m_twins.data());
}

RowSet AxisOrder::sortRows(const Query& query, RowSet rows, const float* values,
                           float* sortedValues) {
    const LaunchShape shape{int(divideUp(rows.capacity, std::int64_t(threads) * rowsPerThread)),
                            threads};
    std::uint32_t* totals = m_buckets.data();
    std::uint32_t* cursors = totals + buckets;
    launchChained(m_gpu, shape, countKernel, query, m_windows, rows, totals);
    launchChained(m_gpu, {1, buckets}, planKernel, query, totals, cursors, m_tileWindows.data());
    launchChained(m_gpu, shape, scatterKernel, query, m_windows, rows, cursors, m_sortedRows.data(),
                  values, sortedValues);
    return {0, rows.capacity, m_sortedRows.data(), rows.listSize};
}

} // namespace lloydscope::cuda
