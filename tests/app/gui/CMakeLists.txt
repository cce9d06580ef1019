file(GLOB sources CONFIGURE_DEPENDS *.cpp ../../widgets/*.cpp)
lloydscope_test_program(lloydscope-test-gui OWN_MAIN
  SOURCES ${sources}
  LIBRARIES Lloydscope::gui lloydscope_test_files lloydscope_test_sessions
  SUITES BadInputTest FilesTest InspectorTest ModelTest PictureTest PreviewTest ProgramTest
    WindowTest)
lloydscope_precompile(lloydscope-test-gui <QMainWindow> <QTableView> <QTest> <QThreadPool>)
add_dependencies(lloydscope-test-gui lloydscope)

# They compete for the keyboard focus.
set_tests_properties(
  BadInputTest FilesTest InspectorTest PictureTest PreviewTest ProgramTest WindowTest
  PROPERTIES RESOURCE_LOCK display)
