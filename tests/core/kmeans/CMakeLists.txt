lloydscope_test_program(lloydscope-test-kmeans
  SOURCES ArithmeticTest.cpp LloydTest.cpp OptionsTest.cpp
  SUITES ArithmeticTest LloydTest OptionsTest)
