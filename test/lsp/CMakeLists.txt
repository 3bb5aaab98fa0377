repair_test(lsp USES repair-lsp NEEDS clang-repair)
