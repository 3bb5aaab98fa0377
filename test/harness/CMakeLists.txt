add_library(repair-harness STATIC)
repair_configure(repair-harness test repair-vcs GTest::gmock)
target_include_directories(repair-harness PUBLIC ${PROJECT_SOURCE_DIR}/test)
set_source_files_properties(Paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
