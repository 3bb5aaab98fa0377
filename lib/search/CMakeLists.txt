repair_library(search USES repair-generate repair-rank repair-validate)
