find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lloydscope_core_library(analysis ${sources})
target_link_libraries(lloydscope_analysis PUBLIC Lloydscope::kmeans PRIVATE TBB::tbb hwy::hwy_contrib)
