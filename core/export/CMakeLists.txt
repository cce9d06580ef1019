lloydscope_core_library(export CsvExport.cpp Export.cpp Result.cpp)
target_link_libraries(lloydscope_export
  PUBLIC Lloydscope::analysis Lloydscope::io Lloydscope::prepare)
