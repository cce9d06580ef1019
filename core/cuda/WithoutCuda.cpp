// All of this folder in a build with LLOYDSCOPE_CUDA off, where no GPU is usable.

#include "core/cuda/CudaEngine.h"
#include "core/cuda/runtime/GpuStatus.h"

namespace lloydscope {

GpuStatus gpuStatus(int /*device*/) {
    return {false, {}, "This Lloydscope was built without CUDA."};
}

bool isDriverLoaded() {
    return false;
}

std::vector<GpuUuid> gpuUuids() {
    return {};
}

bool supportsKernel(int /*device*/, CudaKernel /*kernel*/) {
    return false;
}

std::unique_ptr<Engine> makeCudaEngine(const Matrix& /*matrix*/, const CudaTuning& tuning,
                                       Monitor& /*monitor*/) {
    throw Error(gpuStatus(tuning.device).reason);
}

std::optional<int> cuda::awaitOwner(const void* /*pointer*/) {
    return std::nullopt;
}

std::vector<float> cuda::fetchFromGpu(const float* /*values*/, std::int64_t /*count*/) {
    return {};
}

} // namespace lloydscope
