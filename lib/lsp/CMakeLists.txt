repair_library(lsp USES repair-report)
