repair_test(localize USES repair-localize repair-syntax)
