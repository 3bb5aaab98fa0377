repair_library(fixpatterns AST OBJECT USES repair-generate)
# The checks share their matchers with the patterns.
target_include_directories(repair-fixpatterns PRIVATE . ${PROJECT_SOURCE_DIR}/checks)
set_target_properties(repair-fixpatterns PROPERTIES UNITY_BUILD_BATCH_SIZE 48)
