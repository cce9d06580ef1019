find_package(HDF5 2.0 REQUIRED COMPONENTS C)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

lloydscope_core_library(store)
target_link_libraries(lloydscope_store
  PUBLIC Lloydscope::kmeans Lloydscope::sources PRIVATE HDF5::HDF5 ${XXHASH_LIBRARY})
