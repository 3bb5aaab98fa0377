repair_program(clang-repair-bench USES repair-tool repair-bench)
add_dependencies(clang-repair-bench clang-repair)
