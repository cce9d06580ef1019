find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lloydscope-cli ${sources})
target_link_libraries(lloydscope-cli PRIVATE
  Lloydscope::command Lloydscope::pipeline CLI11::CLI11 nlohmann_json::nlohmann_json)

if(LLOYDSCOPE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_compile_definitions(lloydscope-cli PRIVATE LLOYDSCOPE_MPI)
  target_link_libraries(lloydscope-cli PRIVATE MPI::MPI_CXX)
endif()

# Optimising CLI11 takes most of a minute, and gains nothing.
set_source_files_properties(Arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
