#pragma once

#include "core/cuda/Iteration.h"

// Two exact ways to skip work. A row whose margin has outlasted the centroids' drift keeps its
// label: see Pruning.cuh. And a row whose own centroid has stopped can only go to a mover, a
// centroid that has not.
namespace lloydscope::cuda {

/// Optional: which centroids differ from the iteration before. The record has their number.
struct Movers {
    std::uint32_t* list = nullptr;
    std::uint8_t* flags = nullptr;
};

/// Adds each centroid's distance from `previous` to its travel, and brings `previous` up to date.
void measureDrift(const Gpu& gpu, const Iteration& iteration, float* previous, Movers movers);

/// Lists those of a range of `rows` that their margin does not settle. Given `movers`, and if
/// enough centroids have stopped, those centroids' rows go to `calm` and not to `open`.
void listOpenRows(const Gpu& gpu, const Iteration& iteration, RowSet rows, Movers movers,
                  RowSet open, RowSet calm);

} // namespace lloydscope::cuda
