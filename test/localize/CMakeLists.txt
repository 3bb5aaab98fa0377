repair_test(localize USES repair-localize)
