#pragma once

#include "core/cuda/Update.h"

namespace lloydscope::cuda {

/// Whether one plain kernel does an iteration sooner than the host launches the usual ones.
bool isSmallRun(const Gpu& gpu, const Matrix& matrix, int k);

/// Slots of K centroids each. An iteration reads one, and writes the means to the next.
struct CentroidRing {
    float* values;
    int slot;
    int slotCount;
};

/// Runs up to `count` iterations from `first` on, in one launch.
void runSmall(const Gpu& gpu, Iteration first, DeviceSums sums, Continuation next,
              CentroidRing ring, int count);

} // namespace lloydscope::cuda
