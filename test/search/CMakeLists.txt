repair_test(search USES repair-search)
