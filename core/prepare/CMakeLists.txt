find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

lloydscope_core_library(prepare
  CheckSpelling.cpp ColumnChoice.cpp ColumnShift.cpp FitProjection.cpp Identifiers.cpp
  LoadDataset.cpp MemoryNeeded.cpp Moments.cpp Parallel.cpp Pca.cpp ReadSlices.cpp RowFilter.cpp
  Slice.cpp Spelling.cpp StepList.cpp SuggestRecipe.cpp TakeOverview.cpp)
target_include_directories(lloydscope_prepare SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lloydscope_prepare
  PUBLIC Lloydscope::data
  PRIVATE Eigen3::Eigen TBB::tbb ${XXHASH_LIBRARY})

# Eigen would fit its products' blocks, and so their order of summation, to the processor's caches.
target_compile_definitions(lloydscope_prepare PRIVATE EIGEN_NO_CPUID EIGEN_DONT_PARALLELIZE)
