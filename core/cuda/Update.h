#pragma once

#include "core/cuda/Iteration.h"

// The second half of an iteration, after its moves are known.
namespace lloydscope::cuda {

/// Changes the labels and the sums by the logged moves.
void applyMoves(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums);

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
void finishIteration(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums,
                     const Continuation& next);

} // namespace lloydscope::cuda
