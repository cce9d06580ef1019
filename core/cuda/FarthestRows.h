#pragma once

#include "core/cuda/DeviceRows.h"

namespace lloydscope::cuda {

/// See Engine::farthestRows. `centroids` and `labels` are in GPU memory. Uses the rows' scratch.
std::vector<FarRow> findFarthestRows(Gpu& gpu, DeviceRows& rows, const float* centroids,
                                     const std::int32_t* labels, int count, Monitor& monitor);

} // namespace lloydscope::cuda
