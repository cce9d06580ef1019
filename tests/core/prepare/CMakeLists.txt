find_package(TBB REQUIRED)

lloydscope_test_program(lloydscope-test-prepare
  SOURCES LoadDatasetTest.cpp ProjectionTest.cpp
  LIBRARIES Lloydscope::analysis Lloydscope::prepare TBB::tbb
  SUITES LoadDatasetTest ProjectionTest)
