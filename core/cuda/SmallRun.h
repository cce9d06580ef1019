#pragma once

#include "core/cuda/Update.h"

namespace lloydscope::cuda {

/// Whether one block does an iteration sooner than the host launches the usual kernels.
inline bool isSmallRun(const Matrix& matrix, int k) {
    return double(matrix.rows) * double(roundUp(k, 4) + 4) * (matrix.columns + 8) <= 600'000;
}

/// Slots of K centroids each. An iteration reads one, and writes the means to the next.
struct CentroidRing {
    float* values;
    int slot;
    int slotCount;
};

/// Runs up to `count` iterations from `first` on, in one launch.
void runSmall(const Gpu& gpu, const Iteration& first, const DeviceSums& sums,
              const Continuation& next, CentroidRing ring, int count);

} // namespace lloydscope::cuda
