add_library(lloydscope_test_sessions STATIC ../Sessions.cpp)
target_link_libraries(lloydscope_test_sessions PUBLIC Qt6::Test Lloydscope::jobs
  PRIVATE lloydscope_test_files)

# No QtGui and no VTK, so that it runs on a GPU server without a display.
lloydscope_test_program(lloydscope-test-jobs
  SOURCES CancelTest.cpp FileJobsTest.cpp JobRunnerTest.cpp RunJobsTest.cpp RunListTest.cpp
    SavingTest.cpp ViewJobsTest.cpp
  LIBRARIES lloydscope_test_files lloydscope_test_sessions
  SUITES CpuRunJobsTest CudaRunJobsTest FileJobsTest JobRunnerTest RunListTest CpuCancelTest
    CudaCancelTest SavingTest ViewJobsTest)
