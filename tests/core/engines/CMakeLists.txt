find_package(CUDAToolkit REQUIRED)

lloydscope_test_program(lloydscope-test-engines
  SOURCES AllocationTest.cpp
    CasesTest.cpp CudaTest.cpp EngineSuite.h HugeCasesTest.cpp PropertyTest.cpp ChoiceTest.cpp
    LibraryTest.cpp ScalingTest.cpp SearchTest.cpp VariantsTest.cpp
  LIBRARIES Lloydscope::Lloydscope Lloydscope::cpu Lloydscope::cuda CUDA::cudart_static
  SUITES ReferenceCasesTest CpuCasesTest CudaCasesTest CpuPropertyTest CudaPropertyTest CudaTest
    ChoiceTest CpuSearchTest CudaSearchTest CpuVariantsTest CudaVariantsTest CpuScalingTest
    CudaScalingTest CudaAllocationTest
    LibraryTest CudaLibraryTest
  SLOW_SUITES SlowCpuCasesTest SlowCudaCasesTest)
target_link_options(lloydscope-test-engines PRIVATE
  LINKER:--wrap=cudaMalloc,--wrap=cudaFree,--wrap=cudaHostRegister)
