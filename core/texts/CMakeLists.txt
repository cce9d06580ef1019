find_package(ICU REQUIRED COMPONENTS uc)
find_package(TBB REQUIRED)

lloydscope_core_library(texts)
target_link_libraries(lloydscope_texts
  PUBLIC Lloydscope::analysis Lloydscope::sources PRIVATE ICU::uc TBB::tbb)
