find_package(GIF REQUIRED)
find_package(VTK 9.5 REQUIRED COMPONENTS
  GUISupportQt RenderingOpenGL2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lloydscope_widgets STATIC ${sources})
add_library(Lloydscope::widgets ALIAS lloydscope_widgets)
set_target_properties(lloydscope_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_widgets
  PUBLIC Qt6::Widgets Lloydscope::raster
  PRIVATE GIF::GIF Qt6::Svg ${VTK_LIBRARIES})
vtk_module_autoinit(TARGETS lloydscope_widgets MODULES ${VTK_LIBRARIES})

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(lloydscope_widgets icons PREFIX / BASE ${resources} FILES ${icons})

# For all that uses the widgets too: it compiles faster, and the time goes into drawing anyway.
target_compile_options(lloydscope_widgets PUBLIC $<$<CONFIG:Release>:-O1>)

# In a batch, GCC would take these files for headers, whose classes may hold no unnamed type.
set_source_files_properties(drawing/Canvas.cpp drawing/CloudActor.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
