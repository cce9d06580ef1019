find_package(HDF5 1.14 REQUIRED COMPONENTS C)
find_package(libdeflate REQUIRED)
find_package(TBB REQUIRED)

lloydscope_core_library(io
  AtomicFile.cpp Catalogue.cpp CsvExport.cpp DenseLayout.cpp Hdf5.cpp Hdf5Arrays.cpp
  Hdf5Attributes.cpp Hdf5MemoryFile.cpp Hdf5Storage.cpp Hdf5Types.cpp Layout.cpp
  LikeliestMatrix.cpp OpenSource.cpp ReadRunFile.cpp SparseLayout.cpp StoredHistory.cpp
  StoredOptions.cpp WriteRunFile.cpp)
target_link_libraries(lloydscope_io
  PUBLIC Lloydscope::kmeans
  PRIVATE HDF5::HDF5 libdeflate::libdeflate_shared TBB::tbb)
