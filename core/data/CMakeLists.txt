lloydscope_core_library(data Bulk.cpp Dataset.cpp Matrix.cpp Memory.cpp Monitor.cpp Text.cpp)
target_compile_definitions(lloydscope_data PUBLIC LLOYDSCOPE_VERSION="${PROJECT_VERSION}")
