include(${PROJECT_SOURCE_DIR}/cmake/CoreLibrary.cmake)

foreach(folder base matrix kmeans cpu cuda neighbours prepare analysis raster sources store texts
    export pipeline api)
  add_subdirectory(${folder})
endforeach()
