#pragma once

/// Marks arithmetic that the CPU and the GPU share, so that both produce the same bits.
#ifdef __CUDACC__
#define LLOYDSCOPE_HOST_DEVICE __host__ __device__
#else
#define LLOYDSCOPE_HOST_DEVICE
#endif
