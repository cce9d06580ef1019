add_subdirectory(cli)
add_subdirectory(jobs)
add_subdirectory(gui)
