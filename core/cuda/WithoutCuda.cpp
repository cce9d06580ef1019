// All of this folder in a build with LLOYDSCOPE_CUDA off, where no GPU is usable.

#include "core/cuda/CudaEngine.h"
#include "core/cuda/lloyd/BatchRun.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/neighbours/DeviceSearch.h"
#include "core/neighbours/Epoch.h"
#include "core/prepare/DeviceSource.h"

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

std::unique_ptr<prepare::DeviceSource> makeCudaSource(RowSource& /*source*/,
                                                      const CudaTuning& tuning) {
    throw Error(gpuStatus(tuning.device).reason);
}

std::unique_ptr<DeviceSearch> makeCudaSearch(const Matrix& /*rows*/, const Matrix* /*queries*/,
                                             int /*count*/, const CudaTuning& tuning,
                                             Monitor& /*monitor*/) {
    throw Error(gpuStatus(tuning.device).reason);
}

std::unique_ptr<DeviceLayout> makeCudaLayout(const Epoch& /*first*/, const CudaTuning& tuning,
                                             Monitor& /*monitor*/) {
    throw Error(gpuStatus(tuning.device).reason);
}

std::optional<int> cuda::awaitOwner(const void* /*pointer*/) {
    return std::nullopt;
}

std::vector<float> cuda::fetchFromGpu(const float* /*values*/, std::int64_t /*count*/) {
    return {};
}

std::shared_ptr<std::byte> cuda::allocateShared(std::size_t /*bytes*/) {
    throw Error(gpuStatus().reason);
}

void cuda::copyBytes(void* /*target*/, const void* /*source*/, std::size_t /*bytes*/) {
    throw Error(gpuStatus().reason);
}

bool cuda::suitsBatchRun(std::int64_t /*rows*/, int /*columns*/, int /*k*/) {
    return false;
}

void cuda::runBatch(const BatchRun& /*run*/, std::int64_t /*problems*/, std::int64_t /*mostRows*/,
                    Monitor& /*monitor*/) {
    throw Error(gpuStatus().reason);
}

} // namespace lloydscope
