repair_library(report USES repair-core)
