find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

lloydscope_test_program(lloydscope-test-cpu
  SOURCES CpuAgreementTest.cpp CudaNeighboursTest.cpp LayoutTest.cpp NeighboursTest.cpp
  LIBRARIES Lloydscope::cpu Lloydscope::cuda Lloydscope::neighbours hwy::hwy TBB::tbb
  SUITES CpuAgreementTest CudaNeighboursTest LayoutTest NeighboursTest)
