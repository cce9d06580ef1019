find_package(CUDAToolkit REQUIRED)

lloydscope_core_library(cuda GpuStatus.cpp)
target_link_libraries(lloydscope_cuda PUBLIC Lloydscope::kmeans PRIVATE CUDA::cudart_static)
