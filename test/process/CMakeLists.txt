repair_test(process)
