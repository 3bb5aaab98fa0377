repair_library(vcs USES repair-sandbox)
