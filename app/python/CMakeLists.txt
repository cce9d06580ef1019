# The module has the stable ABI from Python 3.12 on.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS module/*.cpp)
nanobind_add_module(lloydscope_python STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)
  endif()
endforeach()
target_link_libraries(lloydscope_python PRIVATE Lloydscope::pipeline)
# Other modules have copies of their own of the CUDA runtime and of our other libraries.
target_link_options(lloydscope_python PRIVATE LINKER:--exclude-libs,ALL)

# PYTHONPATH=build/release/python finds the package without installing it.
set(package ${PROJECT_BINARY_DIR}/python/lloydscope)
set_target_properties(lloydscope_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS lloydscope/*.py* lloydscope/py.typed)
list(FILTER files EXCLUDE REGEX "__pycache__")
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  # packaging/make_wheel.py adds the libraries.
  install(TARGETS lloydscope_python lloydscope-cli DESTINATION lloydscope COMPONENT python)
  install(FILES ${files} DESTINATION lloydscope COMPONENT python)
  install(FILES _lloydscope_cli.py DESTINATION . COMPONENT python)
else()
  set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/lloydscope)
  set_target_properties(lloydscope_python PROPERTIES
    INSTALL_RPATH "$ORIGIN/../../..;$ORIGIN/../../../lloydscope" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS lloydscope_python DESTINATION ${site})
  install(FILES ${files} DESTINATION ${site})
endif()
