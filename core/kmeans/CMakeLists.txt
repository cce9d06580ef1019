lloydscope_core_library(kmeans
  AfkMc2.cpp CentroidRecorder.cpp ClusterSums.cpp Engine.cpp History.cpp HostEngine.cpp Lloyd.cpp
  Options.cpp ReferenceEngine.cpp Run.cpp ScreenFrame.cpp Seeding.cpp ShardedEngine.cpp
  Moment.cpp SpillFile.cpp)
target_link_libraries(lloydscope_kmeans PUBLIC Lloydscope::data)
