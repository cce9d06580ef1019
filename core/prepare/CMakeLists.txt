find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy 1.2 REQUIRED)
find_package(TBB REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

lloydscope_core_library(prepare
  BeginDataset.cpp CheckSpelling.cpp ColumnChoice.cpp ColumnShift.cpp ContentHash.cpp DensePcaRows.cpp
  DominantColumns.cpp FitProjection.cpp FitSteps.cpp HashAvx2.cpp Identifiers.cpp Kernels.cpp
  LoadDataset.cpp LoadPlain.cpp MatchColumns.cpp MemoryNeeded.cpp Moments.cpp Narrowing.cpp
  Parallel.cpp Pca.cpp PreparedRows.cpp ReadSlices.cpp Recentre.cpp RowFilter.cpp RowSteps.cpp
  RowWeights.cpp ScanDataset.cpp Slice.cpp SourceFeed.cpp SparsePcaRows.cpp
  Spelling.cpp StepList.cpp Steps.cpp SuggestRecipe.cpp Survey.cpp TakeOverview.cpp
  TotalsWarning.cpp ZeroRows.cpp)
# Highway compiles this file once for each instruction set, by including it in itself.
set_source_files_properties(Kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(HashAvx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
target_include_directories(lloydscope_prepare SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lloydscope_prepare
  PUBLIC Lloydscope::data
  PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb ${XXHASH_LIBRARY})

# Eigen would fit its products' blocks, and so their order of summation, to the processor's caches.
target_compile_definitions(lloydscope_prepare PRIVATE EIGEN_NO_CPUID EIGEN_DONT_PARALLELIZE)
