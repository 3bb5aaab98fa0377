repair_library(search AST USES repair-generate repair-lint repair-rank repair-validate)
