#pragma once

#include "core/cuda/search/Query.h"

#include <cuda_runtime.h>

// The kernels of an iteration form a chain. On sm_90 each is set up while the one before still
// runs, which hides most of the gap between them.
namespace lloydscope::cuda {

/// Must come before a chained kernel's first access to global memory.
__device__ inline void awaitEarlierKernels() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Begins a chained kernel. Returns whether its iteration is to run.
__device__ inline bool enter(const Query& query) {
    awaitEarlierKernels();
    return query.record->halted == 0;
}

/// The same for a kernel that may halt its own iteration: a block's threads must agree on it.
__device__ inline bool enterTogether(const Query& query) {
    return __syncthreads_and(int(enter(query))) != 0;
}

struct LaunchShape {
    int grid;
    int threads;
    std::size_t sharedBytes = 0;
};

/// Lets a kernel that has no shared memory of its own ask for this much. The limit is the GPU's and
/// not the run's, since runs on other threads share it.
template <typename Kernel>
void allowSharedBytes(const Gpu& gpu, Kernel kernel, std::size_t bytes) {
    if (bytes > 48 << 10)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   gpu.sharedBytes()));
}

template <typename... Parameters>
void launchChained(const Gpu& gpu, const LaunchShape& shape, void (*kernel)(Parameters...),
                   std::type_identity_t<Parameters>... arguments) {
    cudaLaunchAttribute chained{};
    chained.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    chained.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{dim3(shape.grid),  dim3(shape.threads),
                                    shape.sharedBytes, gpu.stream(),
                                    &chained,          gpu.runsHopperCode() ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

} // namespace lloydscope::cuda
