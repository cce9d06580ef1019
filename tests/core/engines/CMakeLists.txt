if(LLOYDSCOPE_CUDA)
  set(cudaSources AllocationTest.cpp CudaTest.cpp)
  set(cudaSuites CudaCasesTest CudaPropertyTest CudaTest CudaSearchTest CudaVariantsTest
    CudaScalingTest CudaFastStartTest CudaAllocationTest CudaLibraryTest)
  set(slowCudaSuites SlowCudaCasesTest)
endif()

lloydscope_test_program(lloydscope-test-engines
  SOURCES CasesTest.cpp ChoiceTest.cpp EngineSuite.h FastStartTest.cpp Float64Test.cpp
    HugeCasesTest.cpp LibraryTest.cpp PropertyTest.cpp ScalingTest.cpp SearchTest.cpp
    VariantsTest.cpp ${cudaSources}
  LIBRARIES Lloydscope::Lloydscope Lloydscope::cpu Lloydscope::cuda
  SUITES ReferenceCasesTest CpuCasesTest CpuPropertyTest ChoiceTest CpuSearchTest CpuVariantsTest
    CpuScalingTest CpuFastStartTest Float64Test LibraryTest ${cudaSuites}
  SLOW_SUITES SlowCpuCasesTest ${slowCudaSuites})

if(LLOYDSCOPE_CUDA)
  target_compile_definitions(lloydscope-test-engines PRIVATE LLOYDSCOPE_CUDA)
  target_link_libraries(lloydscope-test-engines PRIVATE CUDA::cudart_static)
  target_link_options(lloydscope-test-engines PRIVATE
    LINKER:--wrap=cudaMalloc,--wrap=cudaFree,--wrap=cudaHostRegister)
endif()

# GCC 14 sees an overrun where options are copied with their list of one device.
target_compile_options(lloydscope-test-engines PRIVATE -Wno-array-bounds -Wno-stringop-overflow)
