cmake_minimum_required(VERSION 3.25)
project(clang-repair VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds, confirms and ranks fixes for failing C and C++ tests")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Dependencies)
include(Targets)

include(CTest)
repair_add_subdirectories(lib/* fixpatterns checks tools/*)
repair_check_layers()
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
include(Install OPTIONAL)
