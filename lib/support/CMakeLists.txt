repair_library(support)
