lloydscope_test_program(lloydscope-test-analysis
  SOURCES FactsTest.cpp RasterTest.cpp SolidRasterTest.cpp UpdatesTest.cpp
  LIBRARIES Lloydscope::raster Lloydscope::prepare
  SUITES FactsTest RasterTest SolidRasterTest UpdatesTest)
