repair_program(clang-repair USES repair-tool repair-driver repair-lsp repair-review repair-app repair-acceptance)
