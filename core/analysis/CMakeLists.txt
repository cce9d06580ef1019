find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)

lloydscope_core_library(analysis)
target_link_libraries(lloydscope_analysis
  PUBLIC Lloydscope::kmeans PRIVATE Eigen3::Eigen TBB::tbb)
