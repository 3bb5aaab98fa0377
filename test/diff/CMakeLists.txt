repair_test(diff USES repair-support)
