# Included by the tsan preset, before the project's own targets.
foreach(header blocked_range collaborative_call_once enumerable_thread_specific global_control
    parallel_for parallel_pipeline parallel_reduce parallel_sort task_arena)
  foreach(folder tbb oneapi/tbb)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/plain/${folder}/${header}.h
      CONTENT "#include \"${CMAKE_CURRENT_LIST_DIR}/PlainTbb.h\"\n")
  endforeach()
endforeach()
include_directories(BEFORE ${PROJECT_BINARY_DIR}/plain)
set(LLOYDSCOPE_THREAD_SANITIZER ON)
