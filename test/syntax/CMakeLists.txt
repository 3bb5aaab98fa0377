repair_test(syntax USES repair-syntax)
