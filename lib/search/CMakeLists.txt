repair_library(search AST USES repair-generate repair-rank repair-validate)
