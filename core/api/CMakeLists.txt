# The library that other programs link. SOVERSION rises only if programs built earlier would break.
add_library(lloydscope_api SHARED CallerRows.cpp KMeans.cpp NeighbourSearch.cpp Supervise.cpp)
add_library(Lloydscope::Lloydscope ALIAS lloydscope_api)
set_target_properties(lloydscope_api PROPERTIES
  OUTPUT_NAME lloydscope EXPORT_NAME Lloydscope SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_sources(lloydscope_api
  PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/lloydscope/KMeans.h)
target_compile_features(lloydscope_api INTERFACE cxx_std_17)
target_link_libraries(lloydscope_api PRIVATE Lloydscope::engines Lloydscope::neighbours Lloydscope::cuda)
# A compiler older than ours would look for the library's needs in its own libstdc++. When the
# program runs, it takes the one beside the library.
target_link_options(lloydscope_api
  INTERFACE "$<INSTALL_INTERFACE:LINKER:--allow-shlib-undefined>"
  PRIVATE "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
