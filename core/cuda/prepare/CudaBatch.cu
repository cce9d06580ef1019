#include "core/cuda/prepare/CudaBatch.h"

#include "core/cuda/runtime/Warp.cuh"
#include "core/prepare/Exponential.h"

#include <bit>
#include <climits>
#include <numbers>
#include <numeric>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;

/// A warp's view of one row. All lanes make each call.
struct BatchRow {
    int index;
    int length;
    std::int32_t* columns;
    double* values;

    /// Calls `use(place)` on some lane for each value.
    template <typename Use>
    __device__ void forEach(const Use& use) const {
        for (int place = lane(); place < length; place += 32)
            use(place);
    }

    /// The sum of `term(place)` in column order, as the host makes it.
    template <typename Term>
    __device__ double addUp(const Term& term) const {
        double sum = 0;
        for (int first = 0; first < length; first += 32) {
            const double own = first + lane() < length ? term(first + lane()) : 0;
#pragma unroll
            for (int other = 0; other < 32; ++other)
                sum += __shfl_sync(allLanes, own, other);
        }
        return sum;
    }

    /// The largest magnitude of `term(place)`.
    template <typename Term>
    __device__ double largest(const Term& term) const {
        double most = 0;
        forEach([&](int place) { most = fmax(most, fabs(term(place))); });
        for (int step = 16; step > 0; step /= 2)
            most = fmax(most, __shfl_xor_sync(allLanes, most, step));
        return most;
    }

    __device__ double total() const {
        return addUp([&](int place) { return values[place]; });
    }
};

// A warp per row.
template <typename Work>
__global__ void __launch_bounds__(threads) rowKernel(BatchArrays batch, Work work) {
    if (const int row = int(blockIdx.x) * (threads / 32) + warpInBlock(); row < batch.rows) {
        const std::int64_t start = batch.starts[row];
        work(BatchRow{row, batch.lengths[row], batch.columns + start, batch.values + start});
    }
}

template <typename Work>
void forEachRow(const Gpu& gpu, const BatchArrays& batch, const Work& work) {
    rowKernel<<<int(divideUp(batch.rows, threads / 32)), threads, 0, gpu.stream()>>>(batch, work);
    checkLaunch();
}

// A warp per row.
__global__ void __launch_bounds__(threads) loadKernel(BatchArrays batch, StoredBlock block) {
    const int row = int(blockIdx.x) * (threads / 32) + warpInBlock();
    if (row >= batch.rows)
        return;
    const std::int64_t own = batch.blockRows[row];
    const bool isDense = block.offsets == nullptr;
    const std::int64_t start = isDense ? own * batch.width : block.offsets[own];
    const std::int64_t end = isDense ? start + batch.width : block.offsets[own + 1];
    for (std::int64_t index = start + lane(); index < end; index += 32) {
        const auto at = [index]<typename T>(const void* array, T) {
            return static_cast<const T*>(array)[index];
        };
        batch.columns[index] = isDense                  ? int(index - start)
                               : block.columnBytes == 2 ? at(block.columns, std::uint16_t())
                                                        : at(block.columns, 0);
        batch.values[index] = block.valueBytes == 2   ? double(at(block.values, std::uint16_t()))
                              : block.valueBytes == 4 ? double(at(block.values, 0.0F))
                                                      : at(block.values, 0.0);
    }
    if (lane() == 0) {
        batch.starts[row] = start;
        batch.lengths[row] = int(end - start);
    }
}

/// The logarithm of core/prepare/Kernels.cpp, which has its derivation.
__device__ double logarithm(double u) {
    constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    const bool isTiny = u < 0x1p-1000;
    const std::uint64_t bits =
        std::bit_cast<std::uint64_t>(isTiny ? u * 0x1p100 : u) + (one - least);
    const double exponent = int(bits >> 52) - (isTiny ? 1123 : 1023);
    const auto m = std::bit_cast<double>((bits & ((1ULL << 52) - 1)) + least);
    const double s = (m - 1) / (m + 1);
    const double square = s * s;
    double series = 2.0 / 21;
#pragma unroll
    for (int odd = 19; odd >= 1; odd -= 2)
        series = series * square + 2.0 / odd;
    return exponent * std::numbers::ln2 + s * series;
}

__device__ int lowerBound(const std::int32_t* columns, int first, int end, int column) {
    while (first < end) {
        const int middle = first + (end - first) / 2;
        if (columns[middle] < column)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

constexpr int widestStrip = 128;

/// The first column of the calling warp's strip.
__device__ int stripStart(int block, int strip) {
    return (block * (threads / 32) + warpInBlock()) * strip;
}

// A warp takes one strip of columns through the rows `rowAt(next)` to `rowAt(end - 1)`, since each
// sum must run in row order. Its threads first find the strip in 32 rows at once, and then share
// each of them. `all` has the sums of all columns.
template <typename RowAt>
__device__ void measureStrip(const BatchArrays& batch, int left, int strip, std::int64_t next,
                             std::int64_t end, const RowAt& rowAt, ColumnSums* all) {
    __shared__ ColumnSums shared[threads / 32][widestStrip];
    const int width = min(strip, batch.width - left);
    if (width <= 0)
        return;
    ColumnSums* sums = shared[warpInBlock()];
    for (int column = lane(); column < width; column += 32)
        sums[column] = all[left + column];
    __syncwarp();

    for (; next < end; next += 32) {
        std::int64_t start = 0;
        int count = 0;
        if (next + lane() < end) {
            const std::int64_t row = rowAt(next + lane());
            const std::int32_t* columns = batch.columns + batch.starts[row];
            const int length = batch.lengths[row];
            const int from = lowerBound(columns, 0, length, left);
            count = lowerBound(columns, from, min(length, from + width), left + width) - from;
            start = batch.starts[row] + from;
        }
        for (unsigned open = __ballot_sync(allLanes, count > 0); open != 0; open &= open - 1) {
            const int owner = __ffs(int(open)) - 1;
            const std::int64_t from = __shfl_sync(allLanes, start, owner);
            const std::int64_t to = from + __shfl_sync(allLanes, count, owner);
            for (std::int64_t index = from + lane(); index < to; index += 32) {
                const double value = batch.values[index];
                sums[batch.columns[index] - left].add(value);
                if (!isfinite(value))
                    *batch.fault = 1;
            }
            __syncwarp();
        }
    }
    for (int column = lane(); column < width; column += 32)
        all[left + column] = sums[column];
}

// A warp per strip along x, and one of the Lanes for each y.
__global__ void __launch_bounds__(threads)
    measureKernel(BatchArrays batch, std::int64_t first, Lanes lanes, int strip, ColumnSums* all) {
    const std::int64_t round = lanes.count * lanes.runRows;
    const std::int64_t lead = blockIdx.y * lanes.runRows;
    const auto ownBefore = [&](std::int64_t place) {
        return place / round * lanes.runRows +
               min(max(place % round - lead, std::int64_t(0)), lanes.runRows);
    };
    const auto rowAt = [&](std::int64_t own) {
        return own / lanes.runRows * round + lead + own % lanes.runRows - first;
    };
    measureStrip(batch, stripStart(int(blockIdx.x), strip), strip, ownBefore(first),
                 ownBefore(first + batch.rows), rowAt,
                 all + std::int64_t(blockIdx.y) * batch.width);
}

// A warp per strip, and so many blocks for each group.
__global__ void __launch_bounds__(threads)
    measureGroupsKernel(BatchArrays batch, const GroupRun* runs, const std::int32_t* rows,
                        int blocksEach, int strip, ColumnSums* all) {
    const GroupRun run = runs[blockIdx.x / blocksEach];
    measureStrip(
        batch, stripStart(int(blockIdx.x) % blocksEach, strip), strip, run.first, run.end,
        [&](std::int64_t place) { return rows[place]; },
        all + std::int64_t(run.group) * batch.width);
}

/// Narrow strips give more warps, and wide ones fewer searches.
int stripFor(int width, std::int64_t chains) {
    return width * chains >= std::int64_t(2048) * widestStrip ? widestStrip : 32;
}

} // namespace

CudaBatch::CudaBatch(Gpu& gpu, std::int64_t rows, std::int64_t values) : m_gpu(gpu) {
    m_arrays = {.blockRows = m_blockRows.resize(rows),
                .starts = m_starts.resize(rows),
                .lengths = m_lengths.resize(rows),
                .columns = m_columns.resize(values),
                .values = m_values.resize(values),
                .fault = m_fault.fill(1, 0)};
}

void CudaBatch::load(const StoredBlock& block, int width, std::span<const std::int32_t> blockRows) {
    m_blockRows.write(0, blockRows);
    m_arrays.rows = int(blockRows.size());
    m_arrays.width = width;
    const int grid = int(divideUp(m_arrays.rows, threads / 32));
    loadKernel<<<grid, threads, 0, m_gpu.stream()>>>(m_arrays, block);
    checkLaunch();
}

bool CudaBatch::takeFault() {
    const bool hasFault = m_fault.read()[0] != 0;
    m_fault.fill(1, 0);
    return hasFault;
}

void CudaBatch::pick(std::span<const std::int32_t> columns) {
    if (std::ssize(columns) == m_arrays.width)
        return;
    std::vector<std::int32_t> onHost(m_arrays.width, -1);
    for (int place = 0; place < std::ssize(columns); ++place)
        onHost[columns[place]] = place;
    const std::int32_t* places = m_places.assign(onHost);
    std::int32_t* lengths = m_arrays.lengths;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        int kept = 0;
        for (int index = lane(); index - lane() < row.length; index += 32) {
            const int place = index < row.length ? places[row.columns[index]] : -1;
            const double value = place >= 0 ? row.values[index] : 0;
            const unsigned staying = __ballot_sync(allLanes, place >= 0);
            __syncwarp();
            if (const int target = kept + __popc(staying & ((1U << lane()) - 1)); place >= 0) {
                row.columns[target] = place;
                row.values[target] = value;
            }
            kept += __popc(staying);
        }
        if (lane() == 0)
            lengths[row.index] = kept;
    });
    m_arrays.width = int(columns.size());
}

void CudaBatch::fillGaps(std::span<const double> fill) {
    const double* means = m_means.assign(fill);
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        row.forEach([&](int place) {
            if (!isfinite(row.values[place]))
                row.values[place] = means[row.columns[place]];
        });
    });
}

void CudaBatch::normalize(double target) {
    int* fault = m_arrays.fault;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        const double total = row.total();
        row.forEach([&](int place) {
            if (total > 0 && isfinite(total))
                row.values[place] = row.values[place] / total * target;
            else if (row.values[place] != 0)
                *fault = 1;
        });
    });
}

void CudaBatch::scaleToUnit() {
    forEachRow(m_gpu, m_arrays, [] __device__(BatchRow row) {
        const double largest = row.largest([&](int place) { return row.values[place]; });
        if (largest == 0)
            return;
        const double squares = row.addUp([&](int place) {
            const double value = row.values[place] /= largest;
            return value * value;
        });
        const double factor = 1 / sqrt(squares);
        row.forEach([&](int place) { row.values[place] *= factor; });
    });
}

void CudaBatch::rescale(std::span<const char> counted, bool isByLength, double target) {
    const char* counts = m_counted.assign(counted);
    int* fault = m_arrays.fault;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        const auto own = [&](int place) {
            return counts[row.columns[place]] ? row.values[place] : 0;
        };
        const double largest = isByLength ? row.largest(own) : 0;
        const auto square = [&](int place) {
            const double value = own(place) / largest;
            return value * value;
        };
        const double size = !isByLength   ? row.addUp(own)
                            : largest > 0 ? largest * sqrt(row.addUp(square))
                                          : 0;
        row.forEach([&](int place) {
            if (size > 0 && isfinite(size))
                row.values[place] = row.values[place] / size * target;
            else if (row.values[place] != 0)
                *fault = 1;
        });
    });
}

void CudaBatch::takeLogarithms(double addend, double factor) {
    int* fault = m_arrays.fault;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        row.forEach([&](int place) {
            const double x = row.values[place];
            const double u = x + addend;
            if (!(x > -addend))
                *fault = 1;
            row.values[place] = (logarithm(u) + (x - (u - addend)) / u) * factor;
        });
    });
}

void CudaBatch::undoLogarithms(double largest) {
    int* fault = m_arrays.fault;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        row.forEach([&](int place) {
            double& value = row.values[place];
            if (!(value >= 0 && value <= largest))
                *fault = 1;
            value = prepare::exponential(value) - 1;
        });
    });
}

void CudaBatch::standardize(std::span<const double> means, std::span<const double> factors) {
    const double* mean = m_means.assign(means);
    const double* factor = m_factors.assign(factors);
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        row.forEach([&](int place) {
            const int column = row.columns[place];
            row.values[place] = (row.values[place] - mean[column]) * factor[column];
        });
    });
}

void CudaBatch::clip(double limit) {
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        row.forEach([&](int place) {
            double& value = row.values[place];
            value = value < -limit ? -limit : value > limit ? limit : value;
        });
    });
}

void CudaBatch::addUpRows(double* totals) {
    int* fault = m_arrays.fault;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        const double total = row.total();
        if (lane() == 0)
            totals[row.index] = total;
        if (!isfinite(total))
            *fault = 1;
    });
}

void CudaBatch::measure(std::int64_t first, Lanes lanes, ColumnSums* sums) {
    const int strip = stripFor(m_arrays.width, lanes.count);
    const dim3 grid(divideUp(divideUp(m_arrays.width, strip), threads / 32), lanes.count);
    measureKernel<<<grid, threads, 0, m_gpu.stream()>>>(m_arrays, first, lanes, strip, sums);
    checkLaunch();
}

void CudaBatch::measureGroups(std::span<const std::int32_t> groups, ColumnSums* sums) {
    std::vector<std::int32_t> rows(groups.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(),
                     [&](int one, int other) { return groups[one] < groups[other]; });
    std::vector<GroupRun> runs;
    for (int place = 0; place < std::ssize(rows); ++place) {
        if (runs.empty() || runs.back().group != groups[rows[place]])
            runs.push_back({groups[rows[place]], place, place});
        ++runs.back().end;
    }
    const int strip = stripFor(m_arrays.width, std::ssize(runs));
    const int blocksEach = int(divideUp(divideUp(m_arrays.width, strip), threads / 32));
    measureGroupsKernel<<<blocksEach * runs.size(), threads, 0, m_gpu.stream()>>>(
        m_arrays, m_runs.assign(runs), m_rowsByGroup.assign(rows), blocksEach, strip, sums);
    checkLaunch();
}

// The warp counts its row's keys first, so that it reserves their room with one atomic.
void CudaBatch::listKeys(const std::int32_t* groups, const KeyList& list) {
    int* fault = m_arrays.fault;
    forEachRow(m_gpu, m_arrays, [=] __device__(BatchRow row) {
        const int from = lowerBound(row.columns, 0, row.length, list.first);
        const int to = lowerBound(row.columns, from, row.length, list.end);
        const auto listed = [&](int place) {
            return __ballot_sync(allLanes, place < to && row.values[place] != 0);
        };
        unsigned long long count = 0;
        for (int first = from; first < to; first += 32)
            count += __popc(listed(first + lane()));
        unsigned long long next =
            __shfl_sync(allLanes, lane() == 0 ? atomicAdd(list.size, count) : 0, 0);
        if (next + count > list.capacity)
            return;
        const int group = groups[row.index];
        const int isOther = list.against >= 0 && group != list.against ? 1 : 0;
        for (int place = from + lane(); place - lane() < to; place += 32) {
            const unsigned lanes = listed(place);
            if ((lanes >> lane() & 1) != 0) {
                const int column = row.columns[place];
                const std::uint64_t segment = 2 * (column - list.first) + isOther;
                const std::uint32_t key = rankKey(row.values[place] - list.origins[column]);
                list.keys[next + __popc(lanes & ((1U << lane()) - 1))] =
                    (segment << 32 | key) << list.groupBits | group;
                if (!isfinite(row.values[place]))
                    *fault = 1;
            }
            next += __popc(lanes);
        }
    });
}

void CudaBatch::gather(const double* origin, const double* moved, float* target) {
    const BatchArrays batch = m_arrays;
    forEachRow(m_gpu, batch, [=] __device__(BatchRow row) {
        const auto put = [&](int column, double difference) {
            target[std::int64_t(row.index) * batch.width + column] = float(difference);
            if (!isfinite(float(difference)))
                *batch.fault = 1;
        };
        for (int column = lane(); row.length < batch.width && column < batch.width; column += 32)
            put(column, moved[column]);
        __syncwarp();
        row.forEach([&](int place) {
            put(row.columns[place], row.values[place] - origin[row.columns[place]]);
        });
    });
}

// The warp makes 32 columns of its row dense at a time, and each lane sums two components.
void CudaBatch::project(const double* origin, const double* moved, const double* weights,
                        const double* offsets, int count, double* scores) {
    const BatchArrays batch = m_arrays;
    const std::int64_t stride = roundUp(count, weightPadding);
    forEachRow(m_gpu, batch, [=] __device__(BatchRow row) {
        __shared__ double shared[threads];
        double* differences = shared + std::ptrdiff_t(32) * warpInBlock();
        double* own = scores + std::int64_t(batch.blockRows[row.index]) * count;
        for (int component = lane(); component < stride; component += weightPadding) {
            double low = 0;
            double high = 0;
            int next = lane();
            for (int left = 0; left < batch.width; left += 32) {
                differences[lane()] = left + lane() < batch.width ? moved[left + lane()] : 0;
                __syncwarp();
                const int column = next < row.length ? row.columns[next] : INT_MAX;
                if (column - left < 32)
                    differences[column - left] = row.values[next] - origin[column];
                next += __popc(__ballot_sync(allLanes, column - left < 32));
                __syncwarp();
                for (unsigned open = __ballot_sync(allLanes, differences[lane()] != 0); open != 0;
                     open &= open - 1) {
                    const int place = __ffs(int(open)) - 1;
                    const double* weight = weights + (left + place) * stride + component;
                    low += differences[place] * weight[0];
                    high += differences[place] * weight[32];
                }
                __syncwarp();
            }
            if (component < count)
                own[component] = low - offsets[component];
            if (component + 32 < count)
                own[component + 32] = high - offsets[component + 32];
        }
    });
}

} // namespace lloydscope::cuda
