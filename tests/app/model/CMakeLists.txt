add_library(lloydscope_test_models STATIC ../Models.cpp)
target_link_libraries(lloydscope_test_models PUBLIC Qt6::Test Lloydscope::model
  PRIVATE lloydscope_test_files)

# No QtGui and no VTK, so that it runs on a GPU server without a display.
lloydscope_test_program(lloydscope-test-model
  SOURCES AnnotatorTest.cpp CancelTest.cpp FileJobsTest.cpp SchedulerTest.cpp PipelineTest.cpp RunJobsTest.cpp
    RunListTest.cpp SavingTest.cpp ViewJobsTest.cpp
  LIBRARIES lloydscope_test_files lloydscope_test_models
  SUITES AnnotatorTest CpuRunJobsTest CudaRunJobsTest FileJobsTest SchedulerTest RunListTest CpuCancelTest
    CudaCancelTest PipelineTest SavingTest ViewJobsTest)

# Its endless run grows while it waits for a core, so beside another test it takes twenty times as long.
set_tests_properties(ViewJobsTest PROPERTIES RUN_SERIAL ON)
