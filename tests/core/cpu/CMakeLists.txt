find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

lloydscope_test_program(lloydscope-test-cpu
  SOURCES CpuAgreementTest.cpp
  LIBRARIES Lloydscope::cpu hwy::hwy TBB::tbb
  SUITES CpuAgreementTest)
