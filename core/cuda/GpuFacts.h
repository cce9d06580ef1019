#pragma once

#include "core/cuda/GpuStatus.h"

namespace lloydscope {

/// What the driver says about one GPU.
struct GpuFacts {
    int driverVersion = 0; ///< 13000 for CUDA 13.0; 0 without a driver.
    std::string failure;   ///< The driver's words, if it refused.
    int devices = 0;
    std::string name;
    int capability = 0; ///< 90 for sm_90.
    std::int64_t totalBytes = 0;
};

GpuStatus judgeGpu(const GpuFacts& facts, int device);

} // namespace lloydscope
