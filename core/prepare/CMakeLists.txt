find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy 1.2 REQUIRED)
find_package(TBB REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

lloydscope_core_library(prepare)
# Highway compiles these files once for each instruction set, by including each in itself.
set_source_files_properties(Kernels.cpp SortKeys.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(lloydscope_prepare SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lloydscope_prepare
  PUBLIC Lloydscope::neighbours
  PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb ${XXHASH_LIBRARY})

# Eigen would fit its products' blocks, and so their order of summation, to the processor's caches.
target_compile_definitions(lloydscope_prepare PRIVATE EIGEN_NO_CPUID EIGEN_DONT_PARALLELIZE)
