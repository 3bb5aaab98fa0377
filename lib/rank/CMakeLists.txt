repair_library(rank USES repair-core)
