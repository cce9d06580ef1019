find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy 1.2 REQUIRED)

lloydscope_core_library(neighbours)
# Highway compiles this file once for each instruction set, by including it in itself.
set_source_files_properties(Layout.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Otherwise the compiler keeps a clamp's branches, and cannot use vectors. No value changes.
set_source_files_properties(Layout.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
target_link_libraries(lloydscope_neighbours
  PUBLIC Lloydscope::kmeans PRIVATE Lloydscope::cpu Eigen3::Eigen hwy::hwy)

# Eigen would fit its products' blocks, and so their order of summation, to the processor's caches.
target_compile_definitions(lloydscope_neighbours PRIVATE EIGEN_NO_CPUID EIGEN_DONT_PARALLELIZE)
