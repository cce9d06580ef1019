file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lloydscope_core_library(kmeans ${sources})
target_link_libraries(lloydscope_kmeans PUBLIC Lloydscope::data)
