repair_library(core USES repair-support)
