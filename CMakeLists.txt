cmake_minimum_required(VERSION 4.0)

project(Lloydscope VERSION 0.2.0 LANGUAGES C CXX)

option(LLOYDSCOPE_CUDA "Build the CUDA engine" ON)
option(LLOYDSCOPE_WINDOW "Build the window, which needs Qt and VTK" ON)
option(LLOYDSCOPE_MPI "Let the command line run on several MPI ranks" ON)
option(BUILD_TESTING "Build the tests and the benchmark" ON)

# Qt asks for this later, which would change the flags between the first configure and the second.
set(THREADS_PREFER_PTHREAD_FLAG ON)

if(LLOYDSCOPE_CUDA)
  # The PTX of sm_80 serves every GPU that has no machine code here.
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80;90a-real" CACHE STRING "GPU architectures to compile for")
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
