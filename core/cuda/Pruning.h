#pragma once

#include "core/cuda/Iteration.h"

// Skipping the rows whose label cannot have changed. Pruning.cuh explains the bound.
namespace lloydscope::cuda {

/// Adds to the travel how far each centroid is from `previous`, which then becomes a copy of them.
void measureDrift(const Gpu& gpu, const Iteration& iteration, float* previous);

/// Lists in `open`, which starts empty, those rows of the range `rows` whose margin is used up.
void listOpenRows(const Gpu& gpu, const Iteration& iteration, RowSet rows, RowSet open);

} // namespace lloydscope::cuda
