find_package(hwy 1.2 REQUIRED)
find_package(TBB REQUIRED)

lloydscope_test_program(lloydscope-test-prepare
  SOURCES CudaPrepareTest.cpp LoadDatasetTest.cpp ProjectionTest.cpp RecipeTest.cpp
    RowStepsTest.cpp
  LIBRARIES Lloydscope::raster Lloydscope::prepare hwy::hwy TBB::tbb
  SUITES CudaPrepareTest LoadDatasetTest ProjectionTest RecipeTest RowStepsTest)
