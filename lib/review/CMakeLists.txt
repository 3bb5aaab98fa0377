find_package(CURL REQUIRED GLOBAL)
repair_library(review USES repair-report CURL::libcurl)
