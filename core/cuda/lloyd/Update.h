#pragma once

#include "core/cuda/search/Query.h"
#include "core/kmeans/ExactSums.h"

// The second half of an iteration, after its moves are known.

namespace lloydscope::cuda {

/// What the Query of an iteration has for a record. That of the next iteration follows it.
struct IterationRecord : SearchRecord {
    std::uint32_t emptyClusters;
    std::uint64_t endNanoseconds;
    WideSum inertiaTerms;
};

LLOYDSCOPE_HOST_DEVICE inline IterationRecord* recordsFrom(const Query& query) {
    return static_cast<IterationRecord*>(query.record);
}

/// The cluster sums, in the layout of ClusterSums.
struct DeviceSums {
    std::int64_t* limbs = nullptr;
    SumFormat format;

    LLOYDSCOPE_HOST_DEVICE std::int64_t* of(std::int64_t cluster) const {
        return limbs + cluster * format.slotCount;
    }
};

/// Changes the labels and the sums by the logged moves.
void applyMoves(const Gpu& gpu, const Query& query, const DeviceSums& sums);

/// What decides whether the next iteration, whose record follows this one's, may run.
struct Continuation {
    float* centroids = nullptr;
    std::int32_t* emptyClusters = nullptr; ///< Gets them in any order.
    std::int64_t stopThreshold = -1;
    /// Moves pile up in the log while they end within this many entries, which leaves room for one
    /// per row. Negative where they need not be kept.
    std::int64_t logSlack = -1;
};

/// Finds the inertia terms and the next centroids, and halts the next iteration if the host has a
/// decision to make.
void finishIteration(const Gpu& gpu, const Query& query, const DeviceSums& sums,
                     const Continuation& next);

// Streamed rows join the sums slab by slab, while they are on the GPU. The iteration's log starts
// at 0, and its record tells of one slab's moves at a time.

/// Has the record's moves begin after those so far.
void beginNextSlab(const Gpu& gpu, const Query& query);
/// Has them be those of all slabs.
void joinSlabs(const Gpu& gpu, const Query& query);
/// Gives back their earlier labels to the rows of all slabs so far, even in a halted iteration.
void undoLabels(const Gpu& gpu, const Query& query);

/// Whether one plain kernel does an iteration sooner than the host launches the usual ones.
bool isSmallRun(const Gpu& gpu, const Matrix& matrix, int k);

/// Slots of K centroids each. An iteration reads one, and writes the means to the next.
struct CentroidRing {
    float* values;
    int slot;
    int slotCount;
};

/// Runs up to `count` iterations from `first` on, in one launch.
void runSmall(const Gpu& gpu, Query first, DeviceSums sums, Continuation next, CentroidRing ring,
              int count);

} // namespace lloydscope::cuda
