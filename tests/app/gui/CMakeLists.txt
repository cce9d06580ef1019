lloydscope_test_program(lloydscope-test-gui OWN_MAIN
  SOURCES BadInputTest.cpp Main.cpp ProgramTest.cpp SlowResponseBench.cpp User.cpp WindowTest.cpp
    ../../widgets/ModelTest.cpp ../../widgets/PictureTest.cpp
  LIBRARIES Lloydscope::gui lloydscope_test_sessions
  SUITES BadInputTest ModelTest PictureTest ProgramTest WindowTest)
add_dependencies(lloydscope-test-gui lloydscope)

# They compete for the keyboard focus.
set_tests_properties(BadInputTest PictureTest ProgramTest WindowTest
  PROPERTIES RESOURCE_LOCK display)
