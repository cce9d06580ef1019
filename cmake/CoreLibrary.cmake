# lloydscope_core_library(NAME [files...])
#
# A static library of the given files, or else of all in this folder and below. Each library sees all
# headers, so scripts/check-includes guards the direction of their dependencies.
function(lloydscope_core_library name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
  endif()
  add_library(lloydscope_${name} STATIC ${sources})
  add_library(Lloydscope::${name} ALIAS lloydscope_${name})
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  target_include_directories(lloydscope_${name} PUBLIC ${root})
endfunction()
