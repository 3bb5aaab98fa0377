repair_test(config USES repair-config repair-tool NEEDS clang-repair)
