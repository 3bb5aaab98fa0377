repair_library(lsp USES repair-core repair-report)
