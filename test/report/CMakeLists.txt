repair_test(report USES repair-report NEEDS clang-repair)
