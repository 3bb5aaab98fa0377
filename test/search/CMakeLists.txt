repair_test(search USES repair-driver)
