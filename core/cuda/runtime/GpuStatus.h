#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lloydscope {

/// Whether a GPU can be used, and if not, why.
struct GpuStatus {
    bool usable = false;
    std::string name;   ///< When usable.
    std::string reason; ///< When not: a whole sentence.
    std::int64_t totalBytes = 0;
};

/// The first call loads the driver, which can take a second: keep it off the GUI thread.
GpuStatus gpuStatus(int device = 0);

/// Whether this process has loaded the driver, through Lloydscope or any other code.
bool isDriverLoaded();

/// Names a GPU on all machines, whatever number it has in a process.
using GpuUuid = std::array<char, 16>;

/// Of the GPUs that this process can see, usable or not, in the order of their numbers.
std::vector<GpuUuid> gpuUuids();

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

namespace lloydscope::cuda {

// Memory that is shared with another program's code, on the host or on a GPU.

/// The GPU in whose memory `pointer` lies, if any, once it has done the work queued on it. That
/// GPU becomes this thread's current one. Throws Error.
std::optional<int> awaitOwner(const void* pointer);

/// A copy on the host of `count` values, if they lie in a GPU's memory. Otherwise it is empty.
std::vector<float> fetchFromGpu(const float* values, std::int64_t count);

/// Memory on the current GPU. It is freed or used again only after all work there, so other code
/// may be given it.
std::shared_ptr<std::byte> allocateShared(std::size_t bytes);
/// Each side may be the host or a GPU. The copy is complete on return.
void copyBytes(void* target, const void* source, std::size_t bytes);

} // namespace lloydscope::cuda
