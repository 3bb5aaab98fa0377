repair_library(localize USES repair-ast repair-testing repair-vcs)
