file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lloydscope_model STATIC ${sources})
add_library(Lloydscope::model ALIAS lloydscope_model)
set_target_properties(lloydscope_model PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_model
  PUBLIC Qt6::Core Lloydscope::pipeline PRIVATE Lloydscope::command)

set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(lloydscope_model examples PREFIX / BASE ${resources}
  FILES ${resources}/examples/digits.u8 ${resources}/examples/iris.u8)
