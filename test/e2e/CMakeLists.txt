repair_test(e2e NEEDS clang-repair)
