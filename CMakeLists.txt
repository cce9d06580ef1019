cmake_minimum_required(VERSION 4.0)

file(STRINGS pixi.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Lloydscope VERSION ${version} LANGUAGES C CXX)

option(LLOYDSCOPE_CUDA "Build the CUDA engine" ON)
option(LLOYDSCOPE_ALL_GPUS "Compile machine code for more GPUs, as a package needs it" OFF)
option(LLOYDSCOPE_WINDOW "Build the window, which needs Qt and VTK" ON)
option(LLOYDSCOPE_MPI "Let the command line run on several MPI ranks" ON)
option(LLOYDSCOPE_PYTHON "Build the Python module, which needs nanobind" ON)
option(BUILD_TESTING "Build the tests and the benchmark" ON)

# Qt asks for this later, which would change the flags between the first configure and the second.
set(THREADS_PREFER_PTHREAD_FLAG ON)

if(LLOYDSCOPE_CUDA)
  # Machine code also serves the later GPUs of its major version: 86 serves 89, and 100 serves 103.
  # Only 90a has the wgmma kernels, and its PTX would fit no other GPU, so the PTX is that of 80.
  set(architectures 75-real 80 90a-real)
  if(LLOYDSCOPE_ALL_GPUS)
    list(APPEND architectures 86-real 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures to compile for")
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

# Most of the time that a file takes goes into the library headers, so files are compiled in batches.
# A name in an unnamed namespace must therefore be unique within its target.
option(CMAKE_UNITY_BUILD "Compile files in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14 CACHE STRING "How many files a batch has; 0 for all of a target")
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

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

if(LLOYDSCOPE_WINDOW)
  find_package(Qt6 6.8 REQUIRED COMPONENTS Core Svg Widgets)
endif()

add_subdirectory(core)
add_subdirectory(app/command)
add_subdirectory(app/cli)
if(LLOYDSCOPE_PYTHON)
  add_subdirectory(app/python)
endif()
if(LLOYDSCOPE_WINDOW)
  add_subdirectory(widgets)
  add_subdirectory(app/model)
  add_subdirectory(app/gui)
endif()

include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
