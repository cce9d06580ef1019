add_subdirectory(engines)

find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lloydscope_core_library(pipeline ${sources})
target_link_libraries(lloydscope_pipeline
  PUBLIC Lloydscope::engines Lloydscope::export PRIVATE TBB::tbb)
