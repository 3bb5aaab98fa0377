repair_library(bench AST USES repair-driver repair-report)
