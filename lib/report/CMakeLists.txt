repair_library(report USES repair-config repair-vcs)
