repair_library(config USES repair-core repair-sandbox yaml-cpp)
