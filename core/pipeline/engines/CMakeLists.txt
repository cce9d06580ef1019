# A library of its own, so that the installed one can cluster without the readers of files.
lloydscope_core_library(engines)
target_link_libraries(lloydscope_engines
  PUBLIC Lloydscope::kmeans PRIVATE Lloydscope::cpu Lloydscope::cuda)
