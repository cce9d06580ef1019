if(NOT LLOYDSCOPE_CUDA)
  lloydscope_core_library(cuda WithoutCuda.cpp)
  target_link_libraries(lloydscope_cuda PUBLIC Lloydscope::kmeans)
  return()
endif()

set(kernels
  DeviceProposals.cu HalfCopy.cu MmaScreen.cu NarrowAssign.cu Pruning.cu Recheck.cu RowPasses.cu
  SeedingKernels.cu SlabMoves.cu SmallRun.cu TiledAssign.cu Update.cu WeightedSums.cu WgmmaScreen.cu)
lloydscope_core_library(cuda
  Assigner.cpp Courier.cpp Crew.cpp CudaEngine.cpp DeviceLoop.cpp DeviceRows.cpp DeviceSeeding.cpp
  FarthestRows.cpp ForeignMemory.cpp Gpu.cpp GpuStatus.cpp MoveParcel.cpp SlabPool.cpp SlicePlan.cpp
  ${kernels})
# The driver loads a file's kernels when the first of them is launched, so small files start sooner.
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(lloydscope_cuda
  PUBLIC Lloydscope::kmeans PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
