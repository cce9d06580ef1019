#pragma once

#include <cstdint>
#include <optional>
#include <vector>

/// Memory that another program's code has allocated, on the host or on a GPU.
namespace lloydscope::cuda {

/// The GPU in whose memory `pointer` lies, if any, once it has done the work queued on it. That
/// GPU becomes this thread's current one. Throws Error.
std::optional<int> awaitOwner(const void* pointer);

/// A copy on the host of `count` values, if they lie in a GPU's memory. Otherwise it is empty.
std::vector<float> fetchFromGpu(const float* values, std::int64_t count);

} // namespace lloydscope::cuda
