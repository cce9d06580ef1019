find_package(TBB REQUIRED)

lloydscope_core_library(base)
target_link_libraries(lloydscope_base PRIVATE TBB::tbb)
target_compile_definitions(lloydscope_base PUBLIC LLOYDSCOPE_VERSION="${PROJECT_VERSION}")
