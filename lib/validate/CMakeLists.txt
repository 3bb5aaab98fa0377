repair_library(validate AST USES repair-localize)
