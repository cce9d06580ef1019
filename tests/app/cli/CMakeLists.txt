lloydscope_test_program(lloydscope-test-cli
  SOURCES CliProcess.cpp CliTest.cpp
  LIBRARIES lloydscope_test_files
  SUITES CliTest)
add_dependencies(lloydscope-test-cli lloydscope-cli)
