# Compiled in every build, so that it is linted.
add_library(lloydscope_qt_ordering OBJECT QtOrdering.cpp)
target_link_libraries(lloydscope_qt_ordering PRIVATE Qt6::Core)

if(LLOYDSCOPE_THREAD_SANITIZER)
  target_link_libraries(lloydscope-test-model PRIVATE lloydscope_qt_ordering)
  target_link_options(lloydscope-test-model PRIVATE
    LINKER:--wrap=_ZN11QThreadPool5startEP9QRunnablei
    LINKER:--wrap=_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeExPKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE)
endif()

# At -O1 each term of an exact distance takes two calls, which makes the tests very slow.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  set_source_files_properties(
    ${PROJECT_SOURCE_DIR}/core/kmeans/ReferenceEngine.cpp ../support/RunChecks.cpp
    TARGET_DIRECTORY lloydscope_kmeans lloydscope_test_support
    PROPERTIES COMPILE_OPTIONS "-O2;-mfma")
endif()
