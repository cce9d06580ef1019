#pragma once

#include "core/cuda/runtime/DeviceRows.h"
#include "core/kmeans/MiniBatches.h"

namespace lloydscope::cuda {

/// MiniBatches on the GPU. The sketch is made there from `rows`, unless a `source` is given whose
/// rows are elsewhere. The arguments must outlive the result. Throws Cancelled, GpuFull or Error.
std::unique_ptr<MiniBatches> makeDeviceBatches(Gpu& gpu, StagedCopy& copy, DeviceRows& rows,
                                               Engine* source, const CudaTuning& tuning,
                                               const BatchPlan& plan, Monitor& monitor);

} // namespace lloydscope::cuda
