find_package(Qt6 6.8 REQUIRED COMPONENTS Test)

add_library(lloydscope_test_support STATIC
  support/RunChecks.cpp support/Samples.cpp support/Suites.cpp support/Surroundings.cpp)
target_link_libraries(lloydscope_test_support PUBLIC Qt6::Test Lloydscope::engines)
target_compile_options(lloydscope_test_support PUBLIC $<$<CONFIG:Release>:-O1>)

# lloydscope_test_program(NAME SOURCES files... LIBRARIES targets... SUITES classes...
#                         [SLOW_SUITES classes...] [WINDOW])
#
# One program per layer, since linking and moc cost more than running. Each QTest class is a CTest
# test of its own; `NAME Class [QTest arguments]` runs it by hand. A WINDOW program has a main
# of its own, and each of its tests gets a display, so that they do not compete for the keyboard.
function(lloydscope_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WINDOW" "" "SOURCES;LIBRARIES;SUITES;SLOW_SUITES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE lloydscope_test_support ${arg_LIBRARIES})
  if(arg_WINDOW)
    set_target_properties(${name} PROPERTIES TEST_LAUNCHER ${PROJECT_SOURCE_DIR}/scripts/with-display)
  else()
    target_link_libraries(${name} PRIVATE lloydscope_test_main)
  endif()
  set_target_properties(${name} PROPERTIES AUTOMOC ON)
  foreach(suite IN LISTS arg_SUITES arg_SLOW_SUITES)
    add_test(NAME ${suite} COMMAND ${name} ${suite})
    set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77
      ENVIRONMENT "LLOYDSCOPE_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
  endforeach()
  foreach(suite IN LISTS arg_SLOW_SUITES)
    set_tests_properties(${suite} PROPERTIES LABELS slow TIMEOUT 3600)
  endforeach()
endfunction()

add_library(lloydscope_test_main OBJECT support/Main.cpp)
target_link_libraries(lloydscope_test_main PRIVATE lloydscope_test_support)

add_subdirectory(core/cpu)
add_subdirectory(core/kmeans)
add_subdirectory(core/engines)
add_subdirectory(bench)
add_subdirectory(install)
add_subdirectory(core/io)
add_subdirectory(core/prepare)
add_subdirectory(core/analysis)
add_subdirectory(fuzz)
add_subdirectory(app/cli)
if(LLOYDSCOPE_WINDOW)
  add_subdirectory(app/model)
  add_subdirectory(app/gui)
  add_subdirectory(sanitizers)
endif()
