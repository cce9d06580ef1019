add_library(lloydscope-bench MODULE Bridge.cpp)
target_link_libraries(lloydscope-bench PRIVATE Lloydscope::cpu Lloydscope::cuda)
target_link_options(lloydscope-bench PRIVATE "LINKER:--exclude-libs,ALL")
set_target_properties(lloydscope-bench PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
