find_package(BZip2 REQUIRED)
find_package(HDF5 2.0 REQUIRED COMPONENTS C)
find_package(libdeflate REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
add_library(lloydscope_fuzz_targets STATIC
  BinaryTargets.cpp ChunksTarget.cpp CsvTarget.cpp EnviTarget.cpp HistoryTarget.cpp LayoutsTarget.cpp
  LibFuzzerEntry.cpp Mutator.cpp NpyTarget.cpp PlyTarget.cpp ReadEverything.cpp Script.cpp Target.cpp)
# The targets are alike, down to the names of their functions.
set_target_properties(lloydscope_fuzz_targets PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(lloydscope_fuzz_targets
  PRIVATE SAMPLE_FOLDER="${root}tests/core/io" SEED_FOLDER="${root}tests/fuzz/seeds")
target_compile_options(lloydscope_fuzz_targets PRIVATE -O1)
target_include_directories(lloydscope_fuzz_targets SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
target_link_libraries(lloydscope_fuzz_targets
  PUBLIC Lloydscope::store
  PRIVATE HDF5::HDF5 libdeflate::libdeflate_shared BZip2::BZip2 zstd::libzstd_shared ${LZ4_LIBRARY}
          ${LZF_LIBRARY} ZLIB::ZLIB)

if(PROJECT_NAME STREQUAL LloydscopeFuzz)
  # Coverage of the targets themselves would only lead the fuzzer astray.
  target_compile_options(lloydscope_fuzz_targets PRIVATE -fno-sanitize=fuzzer-no-link)
  add_executable(lloydscope-fuzz LibFuzzerEntry.cpp)
  target_link_libraries(lloydscope-fuzz PRIVATE lloydscope_fuzz_targets)
  return()
endif()

add_executable(lloydscope-fuzz-replay Replay.cpp)
target_link_libraries(lloydscope-fuzz-replay PRIVATE lloydscope_fuzz_targets)
foreach(target csv npy chunks layouts history classic picture tiff envi ply)
  add_test(NAME FuzzReplay-${target} COMMAND lloydscope-fuzz-replay ${target})
endforeach()
