find_package(hwy 1.2 REQUIRED)

lloydscope_core_library(matrix)
# Highway compiles this file once for each instruction set, by including it in itself.
set_source_files_properties(Conversion.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(lloydscope_matrix PUBLIC Lloydscope::base PRIVATE hwy::hwy)
