repair_program(clang-repair USES repair-tool repair-config repair-fixpatterns repair-lsp
               repair-report repair-review repair-search)
