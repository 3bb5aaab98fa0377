repair_library(bench AST USES repair-config repair-search repair-report)
