#pragma once

#include "core/cuda/Gpu.h"
#include "core/data/Matrix.h"
#include "core/kmeans/SumFormat.h"

// What the kernels of one iteration share. Every pointer is to GPU memory. An engine holds fewer
// than 2^31 rows, so row numbers are 32-bit here; offsets into the matrix are 64-bit.
namespace lloydscope::cuda {

/// The worst case over all half-precision centroids: see ScreenBound.
struct CentroidNorms {
    float roundoff;
    float longest;
};

/// One iteration's counters and results; all zero before it starts. The host queues many iterations
/// without waiting, and the kernels of one that turns out to be `halted` return at once.
struct IterationRecord {
    std::uint32_t halted;
    std::uint32_t logStart; ///< Where its moves begin in the log.
    std::uint32_t moves;
    std::uint32_t emptyClusters;
    std::uint32_t movers; ///< The centroids that differ from the iteration before.
    float drift;          ///< At least the farthest that one of them went.
    CentroidNorms centroidNorms;
    std::uint64_t endNanoseconds;
    WideSum inertiaTerms;
};

struct LoggedMove {
    std::uint32_t row;
    std::int32_t from; ///< -1 in the first iteration.
    std::int32_t to;
};

/// Moves as they lie in memory: two words each, or three where a label needs more than 16 bits.
struct MoveLog {
    std::uint32_t* words = nullptr;
    int wordsPerMove = 3;

    static constexpr int wordsFor(int k) { return k <= 0xffff ? 2 : 3; }

    LLOYDSCOPE_HOST_DEVICE MoveLog from(std::size_t place) const {
        return {words + place * wordsPerMove, wordsPerMove};
    }

    LLOYDSCOPE_HOST_DEVICE LoggedMove read(std::size_t place) const {
        if (wordsPerMove == 3)
            return reinterpret_cast<const LoggedMove*>(words)[place];
        const uint2 pair = reinterpret_cast<const uint2*>(words)[place];
        return {pair.x, std::int32_t(pair.y >> 16) - 1, std::int32_t(pair.y & 0xffff)};
    }

    LLOYDSCOPE_HOST_DEVICE void write(std::size_t place, const LoggedMove& move) const {
        if (wordsPerMove == 3)
            reinterpret_cast<LoggedMove*>(words)[place] = move;
        else
            reinterpret_cast<uint2*>(words)[place] = {move.row,
                                                      unsigned(move.from + 1) << 16 | move.to};
    }
};

/// The rows that a launch works on: a range or a list, whose length only the GPU may know.
struct RowSet {
    std::uint32_t first = 0;
    std::uint32_t capacity = 0; ///< The range's length, or the most that the list can hold.
    std::uint32_t* list = nullptr;
    std::uint32_t* listSize = nullptr;

    LLOYDSCOPE_HOST_DEVICE std::uint32_t size() const {
        return listSize != nullptr && *listSize < capacity ? *listSize : capacity;
    }
    LLOYDSCOPE_HOST_DEVICE std::uint32_t operator[](std::uint32_t position) const {
        return list != nullptr ? list[position] : first + position;
    }
};

/// The state that assigning reads, and where it puts what it finds.
struct Iteration {
    Matrix matrix;
    int k = 0;
    const float* centroids = nullptr;
    IterationRecord* record = nullptr;
    std::int32_t* labels = nullptr;
    MoveLog log;
    /// For pruning, or null without it: see Pruning.cuh.
    float* margins = nullptr;
    float* travel = nullptr;
    /// Optional. Once it is set, a kernel that might run for long halts the iteration and gives up.
    const volatile int* abort = nullptr;
};

/// The cluster sums, in the layout of ClusterSums.
struct DeviceSums {
    std::int64_t* limbs = nullptr;
    SumFormat format;

    LLOYDSCOPE_HOST_DEVICE std::int64_t* of(std::int64_t cluster) const {
        return limbs + cluster * format.slotCount;
    }
};

} // namespace lloydscope::cuda
