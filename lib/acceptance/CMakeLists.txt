repair_library(acceptance USES repair-review)
