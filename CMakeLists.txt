cmake_minimum_required(VERSION 3.28)

# The PTX of sm_80 serves every GPU that has no machine code here.
set(CMAKE_CUDA_ARCHITECTURES "75-real;80;90a-real" CACHE STRING "GPU architectures to compile for")

project(Lloydscope VERSION 0.2.0 LANGUAGES C CXX CUDA)

option(BUILD_TESTING "Build the tests and the benchmark" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Results must not depend on which products a compiler chooses to fuse.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-ffp-contract=off;--expt-relaxed-constexpr>")
# Without this, position-independent code may not inline a function that has a public name.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

find_package(Qt6 6.8 REQUIRED COMPONENTS Core Svg Test Widgets)

# Most of the time that a file with Qt takes to compile goes into these headers. The linter goes
# without them, so each file still has to include what it uses.
function(lloydscope_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <format> <functional>
    <map> <memory> <mutex> <optional> <span> <vector> <QObject> <QTimer> ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(widgets)
add_subdirectory(app)

include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
