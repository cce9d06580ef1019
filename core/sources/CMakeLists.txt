find_package(BZip2 REQUIRED)
find_package(HDF5 2.0 REQUIRED COMPONENTS C)
find_package(Iconv REQUIRED)
find_package(libdeflate REQUIRED)
find_package(TBB REQUIRED)
find_package(zstd REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# A layout is one file, and is found by its name: TenXLayout.cpp defines layouts::tenX.
file(GLOB layouts CONFIGURE_DEPENDS layouts/*Layout.cpp)
foreach(file IN LISTS layouts)
  string(REGEX MATCH "/([A-Z])([A-Za-z0-9]*)Layout.cpp$" match ${file})
  string(TOLOWER ${CMAKE_MATCH_1} initial)
  list(APPEND names ${initial}${CMAKE_MATCH_2})
endforeach()
list(TRANSFORM names PREPEND "&" OUTPUT_VARIABLE addresses)
list(JOIN names ", " names)
list(JOIN addresses ", " addresses)
configure_file(AllLayouts.h.in AllLayouts.h @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
lloydscope_core_library(io ${sources})
target_include_directories(lloydscope_io PRIVATE ${PROJECT_BINARY_DIR})
target_include_directories(lloydscope_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(lloydscope_io
  PUBLIC Lloydscope::kmeans
  PRIVATE HDF5::HDF5 Iconv::Iconv libdeflate::libdeflate_shared TBB::tbb
          BZip2::BZip2 zstd::libzstd_shared ${LZ4_LIBRARY} ${LZF_LIBRARY} ${XXHASH_LIBRARY}
          ${CMAKE_DL_LIBS})
