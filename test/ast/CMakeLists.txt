repair_test(ast USES repair-ast)
