if(NOT LLOYDSCOPE_CUDA)
  lloydscope_core_library(cuda WithoutCuda.cpp)
  target_link_libraries(lloydscope_cuda PUBLIC Lloydscope::kmeans)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/WithoutCuda.cpp$")
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cu)
lloydscope_core_library(cuda ${sources} ${kernels})
# The driver loads a file's kernels when the first of them is launched, so small files start sooner.
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These repeat arithmetic of the host, which fuses no product.
set_source_files_properties(map/CudaLayout.cu prepare/CudaBatch.cu prepare/CudaSample.cu
  seeding/BatchKernels.cu PROPERTIES COMPILE_OPTIONS "--fmad=false;--extended-lambda")
# nvcc puts parentheses around a pointer to a member, and the host's compiler then warns of them.
set_property(SOURCE prepare/CudaBatch.cu prepare/CudaRanks.cu prepare/CudaSample.cu
  APPEND PROPERTY COMPILE_OPTIONS -Xcompiler=-Wno-parentheses)
target_link_libraries(lloydscope_cuda
  PUBLIC Lloydscope::kmeans PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
