# Builds the fuzz targets with clang, libFuzzer and the sanitizers. It is a project apart so that it
# needs neither CUDA nor Qt. tests/fuzz/run configures it.
cmake_minimum_required(VERSION 3.28)
project(LloydscopeFuzz VERSION 0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)

add_compile_options(-O1 -gline-tables-only -ffp-contract=off -D_GLIBCXX_ASSERTIONS
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

include(${root}/cmake/CoreLibrary.cmake)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

# The environment's iconv.h comes before the C library's, which clang's test would find.
set(Iconv_IS_BUILT_IN FALSE)

foreach(layer base matrix kmeans sources store)
  add_subdirectory(${root}/core/${layer} core/${layer})
endforeach()
add_subdirectory(.. targets)
