lloydscope_core_library(data
  AlignedMemory.cpp Annotation.cpp Bulk.cpp Dataset.cpp FileStamp.cpp Format.cpp Matching.cpp
  Matrix.cpp Memory.cpp Monitor.cpp ReadOptions.cpp Recipe.cpp RowFeed.cpp RowSource.cpp
  SourceInfo.cpp SourceWatch.cpp Text.cpp)
target_compile_definitions(lloydscope_data PUBLIC LLOYDSCOPE_VERSION="${PROJECT_VERSION}")
