repair_library(fixpatterns AST OBJECT USES repair-generate)
