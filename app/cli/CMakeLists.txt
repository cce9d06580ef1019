find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

add_executable(lloydscope-cli
  Agreement.cpp CheckpointFile.cpp InputRows.cpp Processes.cpp
  Arguments.cpp ChooseDataset.cpp ClusterCommand.cpp Console.cpp ExportCommand.cpp
  GivenCentroids.cpp Input.cpp Interrupts.cpp JsonReport.cpp Main.cpp PreviewCommand.cpp
  SweepCommand.cpp TextReport.cpp
  ChosenRows.cpp CompareCommand.cpp NamedArray.cpp)
target_link_libraries(lloydscope-cli PRIVATE
  Lloydscope::export Lloydscope::run
  CLI11::CLI11 nlohmann_json::nlohmann_json TBB::tbb)

if(LLOYDSCOPE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_sources(lloydscope-cli PRIVATE MpiProcesses.cpp)
  target_compile_definitions(lloydscope-cli PRIVATE LLOYDSCOPE_MPI)
  target_link_libraries(lloydscope-cli PRIVATE MPI::MPI_CXX)
endif()

# Optimising CLI11 takes most of a minute, and gains nothing.
set_source_files_properties(Arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
