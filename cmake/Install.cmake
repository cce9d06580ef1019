# What `cmake --install` puts into a prefix. The libraries that the programs need are expected in the
# same prefix, as a conda environment has them, or else where the build found them.

# Arrow's libraries come along, in a folder where they meet no other copy.
install(FILES ${LLOYDSCOPE_ARROW_LIBRARIES} DESTINATION lib/lloydscope)
file(GLOB arrow_licences ${LLOYDSCOPE_PYARROW_DIR}-*.dist-info/licenses/*)
install(FILES ${arrow_licences} DESTINATION share/doc/lloydscope/arrow)
install(FILES resources/examples/definitions.parquet resources/examples/definitions-licence.txt
  DESTINATION share/lloydscope)

set(rpath "$ORIGIN/../lib;$ORIGIN/../lib/lloydscope")
set_target_properties(lloydscope-cli lloydscope_api PROPERTIES
  INSTALL_RPATH "${rpath}" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lloydscope-cli DESTINATION bin)

if(LLOYDSCOPE_MPI)
  set_target_properties(lloydscope_mpi PROPERTIES
    INSTALL_RPATH "$ORIGIN/.." INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS lloydscope_mpi DESTINATION lib/lloydscope)
endif()

if(LLOYDSCOPE_WINDOW)
  set_target_properties(lloydscope PROPERTIES
    INSTALL_RPATH "${rpath}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS lloydscope DESTINATION bin)

  # A desktop searches neither an environment's programs nor its icons, so the entry has full paths.
  install(FILES resources/icons/lloydscope.svg DESTINATION share/icons/hicolor/scalable/apps)
  install(CODE "
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
    configure_file(\"${PROJECT_SOURCE_DIR}/resources/lloydscope.desktop.in\"
      \"${PROJECT_BINARY_DIR}/lloydscope.desktop\" @ONLY)")
  install(FILES ${PROJECT_BINARY_DIR}/lloydscope.desktop DESTINATION share/applications)
endif()

# find_package(Lloydscope). Every later release serves a request for an earlier one.
install(TARGETS lloydscope_api EXPORT Lloydscope
  LIBRARY DESTINATION lib FILE_SET HEADERS DESTINATION include INCLUDES DESTINATION include)
install(EXPORT Lloydscope NAMESPACE Lloydscope:: FILE LloydscopeConfig.cmake
  DESTINATION lib/cmake/Lloydscope)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(LloydscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/LloydscopeConfigVersion.cmake DESTINATION lib/cmake/Lloydscope)
