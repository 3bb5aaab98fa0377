repair_library(rewrite AST USES repair-ast repair-rank)
