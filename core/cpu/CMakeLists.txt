find_package(hwy 1.2 REQUIRED)
find_package(TBB REQUIRED)

lloydscope_core_library(cpu)
# Highway compiles this file once for each instruction set, by including it in itself.
set_source_files_properties(Kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(lloydscope_cpu PUBLIC Lloydscope::kmeans PRIVATE hwy::hwy TBB::tbb)
