# Compiled in every build, so that it is linted.
add_library(lloydscope_qt_ordering OBJECT QtOrdering.cpp)
target_link_libraries(lloydscope_qt_ordering PRIVATE Qt6::Core)

if(LLOYDSCOPE_THREAD_SANITIZER)
  target_link_libraries(lloydscope-test-jobs PRIVATE lloydscope_qt_ordering)
  target_link_options(lloydscope-test-jobs PRIVATE
    LINKER:--wrap=_ZN11QThreadPool5startEP9QRunnablei
    LINKER:--wrap=_ZN11QThreadPool11waitForDoneE14QDeadlineTimer
    LINKER:--wrap=_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeExPKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE)
endif()
