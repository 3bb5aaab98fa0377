repair_library(generate AST USES repair-rewrite)
