find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lloydscope-cli ${sources})
target_link_libraries(lloydscope-cli PRIVATE
  Lloydscope::command Lloydscope::pipeline CLI11::CLI11 nlohmann_json::nlohmann_json)

if(LLOYDSCOPE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  set(modules ${PROJECT_BINARY_DIR}/lib/lloydscope)
  add_library(lloydscope_mpi MODULE mpi/MpiProcesses.cpp)
  set_target_properties(lloydscope_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${modules})
  target_link_libraries(lloydscope_mpi PRIVATE Lloydscope::base MPI::MPI_CXX)

  add_dependencies(lloydscope-cli lloydscope_mpi)
  set_target_properties(lloydscope-cli PROPERTIES BUILD_RPATH ${modules})
  target_compile_definitions(lloydscope-cli
    PRIVATE LLOYDSCOPE_MPI="$<TARGET_FILE_NAME:lloydscope_mpi>")
  target_link_libraries(lloydscope-cli PRIVATE ${CMAKE_DL_LIBS})
endif()

# Optimising CLI11 takes most of a minute, and gains nothing.
set_source_files_properties(Arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
