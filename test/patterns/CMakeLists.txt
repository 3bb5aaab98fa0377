repair_test(patterns USES repair-driver NEEDS clang-repair)
