#include "core/cuda/ForeignMemory.h"

#include "core/cuda/Gpu.h"

#include <dlfcn.h>

namespace lloydscope::cuda {
namespace {

bool isDriverLoaded() {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver != nullptr)
        dlclose(driver);
    return driver != nullptr;
}

} // namespace

std::optional<int> awaitOwner(const void* pointer) {
    // Asking would load the driver, which can take a second. Without it there is no GPU memory.
    if (pointer == nullptr || !isDriverLoaded())
        return std::nullopt;
    cudaPointerAttributes attributes{};
    if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
        cudaGetLastError();
        return std::nullopt;
    }
    if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged)
        return std::nullopt;
    check(cudaSetDevice(attributes.device));
    check(cudaDeviceSynchronize());
    return attributes.device;
}

std::vector<float> fetchFromGpu(const float* values, std::int64_t count) {
    if (!awaitOwner(values))
        return {};
    std::vector<float> copy(count);
    check(cudaMemcpy(copy.data(), values, count * sizeof(float), cudaMemcpyDefault));
    return copy;
}

} // namespace lloydscope::cuda
