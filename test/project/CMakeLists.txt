repair_test(project USES repair-project)
