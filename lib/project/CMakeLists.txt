repair_library(project USES repair-core)
