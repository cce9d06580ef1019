lloydscope_test_program(lloydscope-test-analysis
  SOURCES FactsTest.cpp RasterTest.cpp SolidRasterTest.cpp
  LIBRARIES Lloydscope::raster Lloydscope::prepare
  SUITES FactsTest RasterTest SolidRasterTest)
