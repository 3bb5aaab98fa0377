repair_library(search AST USES repair-fixpatterns repair-lint repair-rank repair-validate)
