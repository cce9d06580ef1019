#pragma once

#include "core/cuda/Screen.h"
#include "core/kmeans/Engine.h"

#include <array>

namespace lloydscope::cuda {

/// The state of k-means++, in GPU memory.
struct SeedState {
    Matrix matrix;
    double* distances = nullptr; ///< Each row's exactDistance to its nearest seed.
    /// Per row, a bit for each candidate that is nearer than that; 0 between picks.
    std::uint32_t* improvements = nullptr;
    std::uint64_t* chunkWeights = nullptr; ///< One per chunkRows rows.
    double scale = 0;
    const float* candidates = nullptr;
    int candidateCount = 0;
    std::uint64_t* gains = nullptr; ///< One per candidate, 0 before they are tried.
    /// Alternates, so that a pass begins with the rows that the last one left in the cache.
    bool backwards = false;
};

void weighChunks(const Gpu& gpu, const SeedState& state);

using DrawOffsets = std::array<std::uint64_t, Engine::maxCandidates>;

/// See Engine::drawRows.
void drawRows(const Gpu& gpu, const SeedState& state, const DrawOffsets& offsets, int count,
              float* values);

/// Both fill in the gains and improvements. One rules candidates out by float32 differences, the
/// other by the half-precision screen, which reads half the bytes.
void tryDirectly(const Gpu& gpu, const SeedState& state, RowSet range);
void tryOnScreen(const Gpu& gpu, const SeedState& state, RowSet range, const HalfRows& rows,
                 const HalfCentroids& candidates);

void acceptCandidate(const Gpu& gpu, const SeedState& state, int candidate);

} // namespace lloydscope::cuda
