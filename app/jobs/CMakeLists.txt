file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lloydscope_jobs STATIC ${sources})
add_library(Lloydscope::jobs ALIAS lloydscope_jobs)
set_target_properties(lloydscope_jobs PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_jobs
  PUBLIC Qt6::Core Lloydscope::export Lloydscope::run)

set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(lloydscope_jobs examples PREFIX / BASE ${resources}
  FILES ${resources}/examples/digits.u8 ${resources}/examples/iris.u8)
