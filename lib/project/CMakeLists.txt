repair_library(project USES repair-config repair-vcs)
