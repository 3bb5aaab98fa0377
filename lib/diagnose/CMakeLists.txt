repair_library(diagnose USES repair-testing)
