add_library(lloydscope_gui STATIC
  ExportMenu.cpp Launch.cpp LaunchRequest.cpp MainWindow.cpp Menus.cpp RecentFiles.cpp)
add_library(Lloydscope::gui ALIAS lloydscope_gui)
set_target_properties(lloydscope_gui PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_gui PUBLIC Lloydscope::jobs Lloydscope::widgets)

add_executable(lloydscope Main.cpp)
target_link_libraries(lloydscope PRIVATE Lloydscope::gui)
