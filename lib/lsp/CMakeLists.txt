repair_library(lsp USES repair-core $<TARGET_NAME_IF_EXISTS:repair-report>)
