repair_library(testing USES repair-project)
