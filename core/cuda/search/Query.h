#pragma once

#include "core/cuda/runtime/Gpu.h"
#include "core/matrix/Matrix.h"

// What the kernels of one search share. Every pointer is to GPU memory. An engine holds fewer
// than 2^31 rows, so row numbers are 32-bit here; offsets into the matrix are 64-bit.

namespace lloydscope::cuda {

/// The worst case over all half-precision centroids: see ScreenBound.
struct CentroidNorms {
    float roundoff;
    float longest;
};

/// One search's counters; all zero before it starts. The host queues many searches without waiting,
/// and the kernels of one that turns out to be `halted` return at once.
struct SearchRecord {
    std::uint32_t halted;
    std::uint32_t logStart; ///< Where its moves begin in the log.
    std::uint32_t moves;
    std::uint32_t movers;   ///< The centroids that differ from the search before.
    float drift;            ///< At least the farthest that one of them went.
    std::uint32_t hasTwins; ///< Whether the screen leaves out centroids that equal others.
    CentroidNorms centroidNorms;
};

struct LoggedMove {
    std::uint32_t row;
    std::int32_t from; ///< -1 for a row without a label.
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

/// A search for each row's nearest centroid. It logs the rows for which that is not their label.
struct Query {
    Matrix matrix;
    int k = 0;
    const float* centroids = nullptr;
    SearchRecord* record = nullptr;
    std::int32_t* labels = nullptr;
    MoveLog log;
    /// For pruning, or null without it: see CentroidDrift.
    float* margins = nullptr;
    float* travel = nullptr;
    /// Optional. Once it is set, a kernel that might run for long halts the search and gives up.
    const volatile int* abort = nullptr;
};

/// Gives the logged rows their new labels, where nothing else does.
void relabel(const Gpu& gpu, const Query& query, std::int64_t mostMoves);

// Assigning by float32 differences, which needs no copy of the matrix and no tensor cores.

constexpr int fewColumns = 16;

/// For up to fewColumns columns.
void assignFewColumns(const Gpu& gpu, const Query& query, RowSet rows);

/// For any shape.
void assignTiled(const Gpu& gpu, const Query& query, RowSet rows);

// Two exact ways to skip work. A row whose margin has outlasted the centroids' drift keeps its
// label: see CentroidDrift. And a row whose own centroid has stopped can only go to a mover, a
// centroid that has not.

/// Optional: which centroids differ from the search before. The record has their number.
struct Movers {
    std::uint32_t* list = nullptr;
    std::uint8_t* flags = nullptr;
};

/// Adds each centroid's distance from `previous` to its travel, and brings `previous` up to date.
void measureDrift(const Gpu& gpu, const Query& query, float* previous, Movers movers);

/// Lists those of a range of `rows` that their margin does not settle. Given `movers`, and if
/// enough centroids have stopped, those centroids' rows go to `calm` and not to `open`.
void listOpenRows(const Gpu& gpu, const Query& query, RowSet rows, Movers movers, RowSet open,
                  RowSet calm);

} // namespace lloydscope::cuda
