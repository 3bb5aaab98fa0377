repair_test(validate USES repair-validate)
