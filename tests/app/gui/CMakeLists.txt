find_package(VTK 9.5 REQUIRED COMPONENTS GUISupportQt RenderingOpenGL2)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ../../widgets/*.cpp)
set(suites BadInputTest ClustersTest CommandTest CompareTest FilesTest GesturesTest InspectorTest
  LookTest ModelTest PictureTest PreviewTest ProgramTest SearchTest SolidViewTest WindowTest
  WorkspaceTest TeachingTest ImagesTest
  CentroidsTest MethodsTest MapTest RowsTest CellsTest AnnotationTest)
lloydscope_test_program(lloydscope-test-gui WINDOW
  SOURCES ${sources}
  LIBRARIES Lloydscope::gui lloydscope_test_files lloydscope_test_models ${VTK_LIBRARIES}
  SUITES ${suites}
  SLOW_SUITES EnduranceTest)
# VTK's headers would slow down a whole batch.
set_source_files_properties(PlainPoints.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(lloydscope-test-gui lloydscope lloydscope-cli)

add_test(NAME PictureTestOnHiDpi COMMAND lloydscope-test-gui PictureTest)
set_tests_properties(PictureTestOnHiDpi PROPERTIES ENVIRONMENT QT_SCALE_FACTOR=2)
