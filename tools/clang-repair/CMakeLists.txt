set(libraries config project testing syntax generate fixpatterns localize validate rank lint
    search report review lsp)
list(TRANSFORM libraries REPLACE "(.+)" "$<TARGET_NAME_IF_EXISTS:repair-\\1>")
repair_program(clang-repair USES repair-tool ${libraries})
