#pragma once

#include "core/cuda/lloyd/Update.h"
#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/runtime/Warp.cuh"
#include "core/cuda/search/LabelWriter.cuh"

#include <algorithm>

// The steps of Update.h, for whichever grid calls them.
namespace lloydscope::cuda {

constexpr int movesPerLane = 2;
constexpr int columnsPerLane = 4;

inline int lanesPerRow(int columns) {
    return std::min(32, int(std::bit_ceil(unsigned(divideUp(columns, columnsPerLane)))));
}

constexpr int panelCount(int columns, int width) {
    return (columns + width * columnsPerLane - 1) / (width * columnsPerLane);
}

/// Adds straight to the sums in global memory.
struct GlobalSums {
    DeviceSums sums;

    __device__ void add(int cluster, int slot, std::int64_t amount) const {
        atomicAdd64(sums.of(cluster) + slot, amount);
    }
    __device__ void count(int cluster, int amount) const {
        add(cluster, sums.format.slotCount - 1, amount);
    }
};

/// The few values that reach below limb 0.
__device__ __noinline__ inline void moveSmallValue(DeviceSums sums, int from, int to, int column,
                                                   float value) {
    sums.format.split(column, floatParts(value), [&](int slot, std::int64_t amount) {
        atomicAdd64(sums.of(to) + slot, amount);
        if (from >= 0)
            atomicAdd64(sums.of(from) + slot, -amount);
    });
}

/// A warp's view of a panel of columns. `width` lanes share a moved row, and each lane has four
/// columns of two rows in flight. The first panel also changes the counts and labels.
template <typename Row>
class MovePanel {
public:
    __device__ MovePanel(const Query& query, const DeviceSums& sums, int firstColumn, int width)
        : m_query(query),
          m_sums(sums),
          m_log(query.log.from(query.record->logStart)),
          m_count(query.record->moves),
          m_column(firstColumn + (lane() & (width - 1))) {
        m_widthBits = __ffs(width) - 1;
#pragma unroll
        for (int part = 0; part < columnsPerLane; ++part)
            m_units[part] =
                sums.format.formats[min(column(part), query.matrix.columns - 1)].unitExponent;
    }

    /// How many moves one apply() takes.
    __device__ int moves() const { return movesPerLane * 32 >> m_widthBits; }

    template <typename Sums>
    __device__ void apply(std::uint32_t first, const Sums& target) const {
        LoggedMove logged[movesPerLane];
        float values[movesPerLane][columnsPerLane];
#pragma unroll
        for (int own = 0; own < movesPerLane; ++own)
            logged[own] = m_log.read(min(place(first, own), m_count - 1));
#pragma unroll
        for (int own = 0; own < movesPerLane; ++own) {
            const Row row = rowOf<Row>(m_query.matrix, logged[own].row);
#pragma unroll
            for (int part = 0; part < columnsPerLane; ++part)
                values[own][part] =
                    column(part) < m_query.matrix.columns ? loadValue(row, column(part)) : 0;
        }
#pragma unroll
        for (int own = 0; own < movesPerLane; ++own) {
            if (place(first, own) < m_count)
                transfer(logged[own], values[own], target);
        }
    }

private:
    __device__ int column(int part) const { return m_column + (part << m_widthBits); }

    __device__ std::uint32_t place(std::uint32_t first, int own) const {
        return first + ((32 * own + lane()) >> m_widthBits);
    }

    template <typename Sums>
    __device__ void transfer(const LoggedMove& move, const float (&values)[columnsPerLane],
                             const Sums& target) const {
#pragma unroll
        for (int part = 0; part < columnsPerLane; ++part) {
            if (values[part] == 0)
                continue;
            const FloatParts parts = floatParts(values[part]);
            if (const int shift = parts.exponent - m_units[part]; shift >= 0) {
                const std::int64_t amount = std::int64_t(parts.mantissa) << shift;
                target.add(move.to, column(part), amount);
                if (move.from >= 0)
                    target.add(move.from, column(part), -amount);
            } else {
                moveSmallValue(m_sums, move.from, move.to, column(part), values[part]);
            }
        }
        if (m_column == 0) {
            m_query.labels[move.row] = move.to;
            target.count(move.to, 1);
            if (move.from >= 0)
                target.count(move.from, -1);
        }
    }

    const Query& m_query;
    const DeviceSums& m_sums;
    MoveLog m_log;
    std::uint32_t m_count;
    int m_column;
    int m_widthBits;
    int m_units[columnsPerLane];
};

/// Consecutive work goes to different blocks, so that a few moves still spread over the GPU.
template <typename Row>
__device__ void applyInGlobalMemory(const Query& query, const DeviceSums& sums, int width) {
    const int panels = panelCount(query.matrix.columns, width);
    const int warps = int(threadsInGrid() / 32);
    const int shares = max(warps / panels, 1);
    for (int unit = int(warpInBlock() * gridDim.x + blockIdx.x); unit < panels * shares;
         unit += warps) {
        const MovePanel<Row> panel(query, sums, unit % panels * width * columnsPerLane, width);
        const std::uint32_t count = query.record->moves;
        for (std::uint32_t first = unit / panels * panel.moves(); first < count;
             first += shares * panel.moves())
            panel.apply(first, GlobalSums{sums});
    }
}

__device__ inline std::uint64_t nanoseconds() {
    std::uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/// A thread per value of a centroid.
__device__ inline void finish(const Query& query, const DeviceSums& sums,
                              const Continuation& next) {
    IterationRecord& record = recordsFrom(query)[0];
    IterationRecord& following = recordsFrom(query)[1];
    const int columns = query.matrix.columns;
    if (std::int64_t(blockIdx.x) * blockDim.x >= std::int64_t(query.k) * columns)
        return;
    WideSum terms;
    for (std::int64_t index = threadInGrid(); index < std::int64_t(query.k) * columns;
         index += threadsInGrid()) {
        const std::int64_t cluster = index / columns;
        const int column = int(index - cluster * columns);
        const std::int64_t* limbs = sums.of(cluster);
        const double weight = sums.format.weight(limbs);
        const float centroid = query.centroids[index];
        sums.format.addInertiaTerms(terms, limbs, column, floatTerms(centroid));
        next.centroids[index] =
            weight > 0 ? float(sums.format.mean(limbs, column, weight)) : centroid;
        if (weight == 0 && column == 0) {
            next.emptyClusters[atomicAdd(&record.emptyClusters, 1)] = int(cluster);
            following.halted = 1;
        }
    }
    addOverBlock(record.inertiaTerms, terms);

    if (threadInGrid() == 0) {
        const std::int64_t logEnd = std::int64_t(record.logStart) + record.moves;
        following.logStart = next.logSlack >= 0 ? std::uint32_t(logEnd) : 0;
        if (record.moves <= next.stopThreshold || (next.logSlack >= 0 && logEnd > next.logSlack))
            following.halted = 1;
        if (query.travel != nullptr)
            query.travel[query.k] = CentroidDrift(query).common();
        record.endNanoseconds = nanoseconds();
    }
}

} // namespace lloydscope::cuda
