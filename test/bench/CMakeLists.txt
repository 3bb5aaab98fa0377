repair_test(bench USES repair-bench NEEDS clang-repair-bench)
