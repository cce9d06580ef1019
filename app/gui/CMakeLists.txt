file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/Main.cpp)
add_library(lloydscope_gui STATIC ${sources})
add_library(Lloydscope::gui ALIAS lloydscope_gui)
set_target_properties(lloydscope_gui PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_gui PUBLIC Lloydscope::model Lloydscope::widgets)

add_executable(lloydscope Main.cpp)
target_link_libraries(lloydscope PRIVATE Lloydscope::gui Lloydscope::command)
