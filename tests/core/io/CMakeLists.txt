find_package(HDF5 2.0 REQUIRED COMPONENTS C)

add_library(lloydscope_test_files STATIC TestFiles.cpp)
target_link_libraries(lloydscope_test_files PUBLIC Lloydscope::store HDF5::HDF5 Qt6::Test)

lloydscope_test_program(lloydscope-test-io
  SOURCES CatalogueTest.cpp ChangedSourceTest.cpp ExportTest.cpp RunFileTest.cpp SourceTest.cpp
    SparseTest.cpp
  LIBRARIES lloydscope_test_files Lloydscope::export
  SUITES CatalogueTest ChangedSourceTest ExportTest RunFileTest SourceTest SparseTest)
