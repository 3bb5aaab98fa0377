repair_test(bench USES repair-bench repair-fixpatterns NEEDS clang-repair-bench)
