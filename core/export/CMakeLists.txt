find_package(HDF5 2.0 REQUIRED COMPONENTS C)
find_package(TIFF 4.5 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
lloydscope_core_library(export ${sources})
target_link_libraries(lloydscope_export
  PUBLIC Lloydscope::analysis Lloydscope::io Lloydscope::prepare
  PRIVATE HDF5::HDF5 TIFF::TIFF)
