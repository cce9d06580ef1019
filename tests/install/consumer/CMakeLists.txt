cmake_minimum_required(VERSION 3.23)
project(Consumer LANGUAGES CXX)

find_package(Lloydscope 0.1 REQUIRED)

add_executable(host Host.cpp)
target_link_libraries(host PRIVATE Lloydscope::Lloydscope)

# Only a program that allocates GPU memory itself needs CUDA.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(device Device.cpp)
  target_link_libraries(device PRIVATE Lloydscope::Lloydscope CUDA::cudart_static)
endif()
