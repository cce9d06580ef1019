find_package(Qt6 6.8 REQUIRED COMPONENTS OpenGLWidgets)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ../../widgets/*.cpp)
set(suites BadInputTest ClustersTest CommandTest CompareTest FilesTest GesturesTest InspectorTest
  LookTest ModelTest PictureTest PreviewTest ProgramTest SearchTest SolidViewTest WindowTest
  WorkspaceTest TeachingTest ImagesTest
  CentroidsTest MethodsTest MapTest RowsTest CellsTest AnnotationTest)
lloydscope_test_program(lloydscope-test-gui WINDOW
  SOURCES ${sources}
  LIBRARIES Lloydscope::gui Qt6::OpenGLWidgets lloydscope_test_files lloydscope_test_models
  SUITES ${suites}
  SLOW_SUITES EnduranceTest)
add_dependencies(lloydscope-test-gui lloydscope lloydscope-cli)

add_test(NAME PictureTestOnHiDpi COMMAND lloydscope-test-gui PictureTest)
set_tests_properties(PictureTestOnHiDpi PROPERTIES ENVIRONMENT QT_SCALE_FACTOR=2)
