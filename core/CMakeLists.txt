# One static library per folder. Each sees all headers, so scripts/check-includes guards the
# direction of their dependencies.
function(lloydscope_core_library name)
  add_library(lloydscope_${name} STATIC ${ARGN})
  add_library(Lloydscope::${name} ALIAS lloydscope_${name})
  target_include_directories(lloydscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

add_subdirectory(data)
add_subdirectory(kmeans)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(run)
add_subdirectory(api)
add_subdirectory(prepare)
add_subdirectory(analysis)
add_subdirectory(io)
add_subdirectory(export)
