repair_test(core USES repair-core)
