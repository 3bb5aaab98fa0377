repair_test(testing USES repair-diagnose)
