repair_library(driver USES repair-fixpatterns repair-lint repair-search)
