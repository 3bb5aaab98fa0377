repair_test(lint USES repair-lint NEEDS clang-repair)
