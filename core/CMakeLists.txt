# One static library per folder, so that a dependency in the wrong direction fails to link.
function(lloydscope_core_library name)
  add_library(lloydscope_${name} STATIC ${ARGN})
  add_library(Lloydscope::${name} ALIAS lloydscope_${name})
  target_include_directories(lloydscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

add_subdirectory(data)
add_subdirectory(kmeans)
add_subdirectory(cuda)
add_subdirectory(run)
add_subdirectory(prepare)
add_subdirectory(analysis)
add_subdirectory(io)
