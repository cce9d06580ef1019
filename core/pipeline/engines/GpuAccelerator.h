#pragma once

#include "core/kmeans/Options.h"
#include "core/matrix/Accelerator.h"

namespace lloydscope {

inline bool mayUseGpu(const Options& options) {
    return options.engine == EngineKind::Auto || options.engine == EngineKind::Cuda;
}

/// The first GPU that `options` name, within their limit on its memory. Null for an engine that
/// keeps to the CPU. Making it does not wake the GPU.
std::shared_ptr<const Accelerator> acceleratorFor(const Options& options);

} // namespace lloydscope
