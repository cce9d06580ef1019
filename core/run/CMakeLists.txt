lloydscope_core_library(run Cluster.cpp Command.cpp EngineChoice.cpp)
target_link_libraries(lloydscope_run PUBLIC Lloydscope::kmeans PRIVATE Lloydscope::cpu Lloydscope::cuda)
