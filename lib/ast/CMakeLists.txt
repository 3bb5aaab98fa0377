repair_library(ast AST USES repair-project)
