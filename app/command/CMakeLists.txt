# How lloydscope-cli spells things. The window shows that spelling too, and core knows none.
add_library(lloydscope_command STATIC Command.cpp)
add_library(Lloydscope::command ALIAS lloydscope_command)
target_link_libraries(lloydscope_command PUBLIC Lloydscope::kmeans)
