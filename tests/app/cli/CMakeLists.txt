lloydscope_test_program(lloydscope-test-cli
  SOURCES CliProcess.cpp CliPublicDataTest.cpp CliTest.cpp
  LIBRARIES lloydscope_test_files
  SUITES CliPublicDataTest CliTest)
add_dependencies(lloydscope-test-cli lloydscope-cli)
