find_package(CUDAToolkit REQUIRED)

lloydscope_core_library(cuda
  Assigner.cpp Courier.cpp Crew.cpp CudaEngine.cpp DeviceLoop.cpp DeviceRows.cpp DeviceSeeding.cpp
  FarthestRows.cpp Gpu.cpp GpuStatus.cpp MoveParcel.cpp SlabPool.cpp SlicePlan.cpp
  DeviceProposals.cu HalfCopy.cu MmaScreen.cu NarrowAssign.cu Pruning.cu Recheck.cu RowPasses.cu
  SeedingKernels.cu SlabMoves.cu SmallRun.cu TiledAssign.cu Update.cu WeightedSums.cu WgmmaScreen.cu)
target_link_libraries(lloydscope_cuda PUBLIC Lloydscope::kmeans PRIVATE CUDA::cudart_static)
