#pragma once

#include "core/cuda/Iteration.h"

// Streamed rows join the sums slab by slab, while they are on the GPU. The iteration's log starts
// at 0, and its record tells of one slab's moves at a time.
namespace lloydscope::cuda {

/// Has the record's moves begin after those so far.
void beginNextSlab(const Gpu& gpu, const Iteration& iteration);
/// Has them be those of all slabs.
void joinSlabs(const Gpu& gpu, const Iteration& iteration);
/// Gives back their earlier labels to the rows of all slabs so far, even in a halted iteration.
void undoLabels(const Gpu& gpu, const Iteration& iteration);

} // namespace lloydscope::cuda
