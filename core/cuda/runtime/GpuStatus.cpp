#include "core/cuda/runtime/GpuStatus.h"

#include "core/base/Text.h"
#include "core/cuda/runtime/Gpu.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace lloydscope {

GpuStatus judgeGpu(const GpuFacts& facts, int device) {
    const auto unusable = [](std::string reason) {
        return GpuStatus{false, {}, std::move(reason)};
    };
    if (facts.driverVersion == 0)
        return unusable("No NVIDIA driver is installed.");
    if (facts.driverVersion / 1000 < CUDART_VERSION / 1000) {
        return unusable(formatText(
            "The NVIDIA driver is too old: it supports CUDA {}.{}, and Lloydscope needs CUDA {}.",
            facts.driverVersion / 1000, facts.driverVersion % 1000 / 10, CUDART_VERSION / 1000));
    }
    if (!facts.failure.empty())
        return unusable("The NVIDIA driver reports: " + facts.failure + ".");
    if (facts.devices == 0)
        return unusable("No NVIDIA GPU was found.");
    if (device >= facts.devices) {
        return unusable(formatText("There is no GPU {}: the last one is number {}.", device,
                                   facts.devices - 1));
    }
    if (facts.capability < 75) {
        return unusable(formatText("The {} has compute capability {}.{}, and Lloydscope needs 7.5.",
                                   facts.name, facts.capability / 10, facts.capability % 10));
    }
    return {true, facts.name, {}, facts.totalBytes};
}

std::vector<GpuUuid> gpuUuids() {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess)
        count = 0;
    std::vector<GpuUuid> uuids(count);
    for (int device = 0; device < count; ++device) {
        if (cudaDeviceProp properties{};
            cudaGetDeviceProperties(&properties, device) == cudaSuccess)
            std::ranges::copy(properties.uuid.bytes, uuids[device].begin());
    }
    cudaGetLastError();
    return uuids;
}

GpuStatus gpuStatus(int device) {
    GpuFacts facts;
    cudaDriverGetVersion(&facts.driverVersion);
    cudaError_t status = cudaGetDeviceCount(&facts.devices);
    if (status == cudaSuccess && device < facts.devices) {
        cudaDeviceProp properties{};
        status = cudaGetDeviceProperties(&properties, device);
        facts.name = properties.name;
        facts.totalBytes = std::int64_t(properties.totalGlobalMem);
        facts.capability = 10 * properties.major + properties.minor;
        // Fails where the GPU is full, or another process has it to itself.
        if (status == cudaSuccess)
            status = cudaInitDevice(device, 0, 0);
    }
    if (status != cudaSuccess) {
        cudaGetLastError();
        facts.devices = 0;
        if (status != cudaErrorNoDevice)
            facts.failure = cudaGetErrorString(status);
    }
    return judgeGpu(facts, device);
}

bool isDriverLoaded() {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver != nullptr)
        dlclose(driver);
    return driver != nullptr;
}

} // namespace lloydscope

namespace lloydscope::cuda {
namespace {

struct SharedBlock {
    void* memory = nullptr;
    std::size_t bytes = 0;
    int device = 0;
};

constexpr std::size_t mostSpareBytes = 32 << 20;

/// The block that was last given up is kept, since the driver takes longer to free and allocate
/// one than a small batch takes to run.
SharedBlock exchangeSpare(const SharedBlock& block) {
    static std::mutex mutex;
    static SharedBlock spare;
    const std::scoped_lock lock(mutex);
    return std::exchange(spare, block);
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

std::shared_ptr<std::byte> allocateShared(std::size_t bytes) {
    int device = 0;
    check(cudaGetDevice(&device));
    SharedBlock block = exchangeSpare({});
    if (block.memory != nullptr && block.device == device && block.bytes >= bytes &&
        block.bytes / 2 <= bytes) {
        // Its last owner may still have work queued on it.
        check(cudaDeviceSynchronize());
    } else {
        cudaFree(block.memory);
        block = {nullptr, bytes, device};
        check(cudaMalloc(&block.memory, bytes));
    }
    return {static_cast<std::byte*>(block.memory), [block](std::byte*) {
                // Even for null, cudaFree() would start the thread's current GPU.
                if (void* unwanted =
                        (block.bytes <= mostSpareBytes ? exchangeSpare(block) : block).memory)
                    cudaFree(unwanted);
            }};
}

void copyBytes(void* target, const void* source, std::size_t bytes) {
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault));
    check(cudaStreamSynchronize(nullptr));
}

} // namespace lloydscope::cuda
