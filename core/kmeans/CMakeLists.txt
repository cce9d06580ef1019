find_package(hwy 1.2 REQUIRED)

lloydscope_core_library(kmeans)
# Highway compiles this file once for each instruction set, by including it in itself.
set_source_files_properties(Silhouette.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(lloydscope_kmeans PUBLIC Lloydscope::matrix PRIVATE hwy::hwy)
