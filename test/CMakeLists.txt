find_package(GTest REQUIRED)
include(GoogleTest)
repair_add_subdirectories(*)
