repair_test(checks USES repair-lint NEEDS ClangRepairTidyModule)
