find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

lloydscope_core_library(analysis)
target_link_libraries(lloydscope_analysis PUBLIC Lloydscope::kmeans PRIVATE TBB::tbb hwy::hwy_contrib)
