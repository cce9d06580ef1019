#pragma once

#include "core/cuda/Pruning.cuh"
#include "core/cuda/Update.h"
#include "core/cuda/Warp.cuh"

#include <algorithm>

// The steps of Update.h, for whichever grid calls them.
namespace lloydscope::cuda {

constexpr int movesPerLane = 8;

inline int lanesPerMove(int columns) {
    return std::min(32, int(std::bit_ceil(unsigned(columns))));
}

/// Adds straight to the sums in global memory.
struct GlobalSums {
    DeviceSums sums;
    int columns;

    /// Column `columns` stands for the count.
    __device__ void add(int cluster, int column, std::int64_t amount) const {
        atomicAdd64(sums.of(cluster) + (column < columns ? column : sums.slotCount - 1), amount);
    }
};

/// A warp's unit of work is `width` columns of 8 x 32 / width moves.
struct MoveGrid {
    int width;
    int movesPerItem;
    int columnBlocks;
    std::int64_t items;

    __device__ MoveGrid(const Iteration& iteration, int lanes)
        : width(lanes),
          movesPerItem(movesPerLane * 32 / width),
          columnBlocks((iteration.matrix.columns + width - 1) / width),
          items(std::int64_t((iteration.record->moves + movesPerItem - 1) / movesPerItem) *
                columnBlocks) {}
};

template <typename Sums>
__device__ void applyItems(const Iteration& iteration, const DeviceSums& sums, const MoveGrid& grid,
                           Sums first) {
    const int columns = iteration.matrix.columns;
    const MoveLog log = iteration.log.from(iteration.record->logStart);
    const std::uint32_t count = iteration.record->moves;
    const int movesAtOnce = 32 / grid.width;
    for (std::int64_t item = threadInGrid() / 32; item < grid.items; item += threadsInGrid() / 32) {
        const int column = int(item % grid.columnBlocks) * grid.width + lane() % grid.width;
        const std::uint32_t start =
            std::uint32_t(item / grid.columnBlocks) * grid.movesPerItem + lane() / grid.width;
        if (column >= columns)
            continue;
        const ColumnFormat format = sums.formats[column];
        LoggedMove moves[movesPerLane];
        float values[movesPerLane];
#pragma unroll
        for (int own = 0; own < movesPerLane; ++own)
            moves[own] = log.read(min(start + own * movesAtOnce, count - 1));
#pragma unroll
        for (int own = 0; own < movesPerLane; ++own)
            values[own] = __ldg(iteration.matrix.row(moves[own].row) + column);
#pragma unroll
        for (int own = 0; own < movesPerLane; ++own) {
            if (start + own * movesAtOnce >= count)
                break;
            const LoggedMove move = moves[own];
            const auto transfer = [&](const auto& target, int place, std::int64_t amount) {
                target.add(move.to, place, amount);
                if (move.from >= 0)
                    target.add(move.from, place, -amount);
            };
            format.split(values[own], [&](int limb, std::int64_t amount) {
                if (limb == 0)
                    transfer(first, column, amount);
                else
                    transfer(GlobalSums{sums, sums.slotCount}, format.slot(column, limb), amount);
            });
            if (column == 0) {
                iteration.labels[move.row] = move.to;
                transfer(first, columns, 1);
            }
        }
    }
}

__device__ inline std::uint64_t nanoseconds() {
    std::uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/// A thread per value of a centroid.
__device__ inline void finish(const Iteration& iteration, const DeviceSums& sums,
                              const Continuation& next) {
    IterationRecord& record = iteration.record[0];
    IterationRecord& following = iteration.record[1];
    const int columns = iteration.matrix.columns;
    WideSum terms;
    for (std::int64_t index = threadInGrid(); index < std::int64_t(iteration.k) * columns;
         index += threadsInGrid()) {
        const std::int64_t cluster = index / columns;
        const int column = int(index - cluster * columns);
        const std::int64_t* limbs = sums.of(cluster);
        const std::int64_t count = limbs[sums.slotCount - 1];
        const ColumnFormat format = sums.formats[column];
        const float centroid = iteration.centroids[index];
        format.addInertiaTerms(terms, limbs, column, count, centroid);
        next.centroids[index] = count > 0 ? format.mean(limbs, column, count) : centroid;
        if (count == 0 && column == 0) {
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
        if (iteration.travel != nullptr)
            iteration.travel[iteration.k] = Odometer(iteration).common();
        record.endNanoseconds = nanoseconds();
    }
}

} // namespace lloydscope::cuda
