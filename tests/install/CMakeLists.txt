# The consumer is a project of its own. It is part of this build too, so that it is linted and a
# change that breaks it shows at once.
find_package(CUDAToolkit REQUIRED)

add_library(lloydscope_consumer OBJECT consumer/Device.cpp consumer/Host.cpp)
target_link_libraries(lloydscope_consumer PRIVATE Lloydscope::Lloydscope CUDA::toolkit)
