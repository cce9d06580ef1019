find_package(VTK 9.5 REQUIRED COMPONENTS
  ChartsCore GUISupportQt RenderingContextOpenGL2 RenderingFreeType RenderingOpenGL2)

add_library(lloydscope_widgets STATIC
  ClusterColours.cpp Lettering.cpp OpenGlSetup.cpp PlainText.cpp Theme.cpp Ticks.cpp Workbench.cpp
  panels/Banner.cpp panels/CatalogueModel.cpp panels/ClusterModel.cpp panels/ClusterPanel.cpp
  panels/DataPanel.cpp panels/ExampleCard.cpp panels/RunPanel.cpp panels/StatusLine.cpp
  panels/WelcomePage.cpp
  picture/Axes.cpp picture/Camera.cpp picture/CentroidTrails.cpp
  picture/PicturePanel.cpp picture/PictureView.cpp picture/PointMarks.cpp picture/Scene.cpp
  picture/UppermostDots.cpp
  timeline/CurveChart.cpp timeline/TimelinePanel.cpp)
add_library(Lloydscope::widgets ALIAS lloydscope_widgets)
set_target_properties(lloydscope_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(lloydscope_widgets
  PUBLIC Qt6::Widgets Lloydscope::kmeans
  PRIVATE Lloydscope::analysis ${VTK_LIBRARIES})
vtk_module_autoinit(TARGETS lloydscope_widgets MODULES ${VTK_LIBRARIES})

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(lloydscope_widgets icons PREFIX / BASE ${resources} FILES ${icons})

# For all that uses the widgets too: it compiles faster, and the time goes into drawing anyway.
target_compile_options(lloydscope_widgets PUBLIC $<$<CONFIG:Release>:-O1>)
