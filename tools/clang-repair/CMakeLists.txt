repair_program(clang-repair USES repair-tool repair-config repair-lsp
               repair-report repair-review repair-search)
