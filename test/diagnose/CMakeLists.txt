repair_test(diagnose USES repair-diagnose)
