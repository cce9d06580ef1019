find_package(TBB REQUIRED)

lloydscope_core_library(analysis ClusterMeans.cpp ProjectRows.cpp RowDistances.cpp)
target_link_libraries(lloydscope_analysis PUBLIC Lloydscope::data PRIVATE TBB::tbb)
