find_package(HDF5 2.0 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(TIFF 4.5 REQUIRED)

lloydscope_core_library(export)
target_link_libraries(lloydscope_export
  PUBLIC Lloydscope::raster Lloydscope::store Lloydscope::prepare Lloydscope::texts
  PRIVATE Lloydscope::arrow HDF5::HDF5 nlohmann_json::nlohmann_json PNG::PNG TIFF::TIFF)
