add_library(lloydscope_jobs STATIC
  Examples.cpp Exporter.cpp JobRunner.cpp OpenData.cpp Session.cpp StartupJobs.cpp Timeline.cpp)
add_library(Lloydscope::jobs ALIAS lloydscope_jobs)
set_target_properties(lloydscope_jobs PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_jobs
  PUBLIC Qt6::Core Lloydscope::export Lloydscope::run)

set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(lloydscope_jobs examples PREFIX / BASE ${resources}
  FILES ${resources}/examples/digits.u8 ${resources}/examples/iris.u8)
