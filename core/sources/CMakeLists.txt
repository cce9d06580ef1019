include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/Arrow.cmake)
find_package(BZip2 REQUIRED)
find_package(HDF5 2.0 REQUIRED COMPONENTS C HL)
find_package(Iconv REQUIRED)
find_package(JPEG REQUIRED)
find_package(libdeflate REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)

lloydscope_core_library(sources)
target_include_directories(lloydscope_sources SYSTEM
  PRIVATE ${LZF_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${ZIP_INCLUDE_DIR})
target_link_libraries(lloydscope_sources
  PUBLIC Lloydscope::matrix
  PRIVATE Lloydscope::arrow HDF5::HDF5 hdf5::hdf5_hl Iconv::Iconv libdeflate::libdeflate_shared
          TBB::tbb BZip2::BZip2 zstd::libzstd_shared ${LZ4_LIBRARY} ${LZF_LIBRARY}
          ${XXHASH_LIBRARY} nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB
          ${ZIP_LIBRARY} JPEG::JPEG PNG::PNG pugixml::pugixml TIFF::TIFF ${CMAKE_DL_LIBS})
