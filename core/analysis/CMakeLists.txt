find_package(TBB REQUIRED)

lloydscope_core_library(analysis
  ClusterMeans.cpp Colouring.cpp ColumnMoments.cpp PixelGrid.cpp Placement.cpp ProjectRows.cpp
  RowDistances.cpp RowField.cpp ValueSpread.cpp)
target_link_libraries(lloydscope_analysis PUBLIC Lloydscope::data PRIVATE TBB::tbb)
