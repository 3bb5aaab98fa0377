repair_library(syntax AST USES repair-core)
