# The man page and the shell completion are written from the option table.
repair_program(write-manual USES repair-config)
set_target_properties(write-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${share}/clang-repair.1 ${share}/clang-repair.bash
                   COMMAND write-manual ${share} DEPENDS write-manual)
add_custom_target(manual ALL DEPENDS ${share}/clang-repair.1 ${share}/clang-repair.bash)
