repair_test(testing USES repair-testing)
