#pragma once

#include "core/cuda/Gpu.h"

namespace lloydscope::cuda {

/// Copies pageable host memory to the GPU and waits for it, with progress. Throws Cancelled.
void upload(Gpu& gpu, void* target, std::span<const std::byte> source, Monitor& monitor);

} // namespace lloydscope::cuda
