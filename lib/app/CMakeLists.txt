find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto GLOBAL)
find_library(MICROHTTPD_LIBRARY microhttpd REQUIRED)
repair_library(app USES repair-review OpenSSL::Crypto ${MICROHTTPD_LIBRARY})
