find_package(CURL REQUIRED GLOBAL)
find_library(ZIP_LIBRARY zip REQUIRED)
repair_library(review USES repair-report CURL::libcurl ${ZIP_LIBRARY})
