# The consumer is a project of its own. It is part of this build too, so that it is linted and a
# change that breaks it shows at once.
add_library(lloydscope_consumer OBJECT consumer/Host.cpp)
set_target_properties(lloydscope_consumer PROPERTIES UNITY_BUILD OFF)
target_link_libraries(lloydscope_consumer PRIVATE Lloydscope::Lloydscope)
if(LLOYDSCOPE_CUDA)
  target_sources(lloydscope_consumer PRIVATE consumer/Device.cpp)
  target_link_libraries(lloydscope_consumer PRIVATE CUDA::toolkit)
endif()
