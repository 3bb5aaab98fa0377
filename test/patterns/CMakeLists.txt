repair_test(patterns USES repair-search NEEDS clang-repair)
