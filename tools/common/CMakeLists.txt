repair_library(tool USES repair-support)
target_include_directories(repair-tool PUBLIC ${PROJECT_SOURCE_DIR}/tools)
