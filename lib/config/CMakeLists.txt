repair_library(config USES repair-core yaml-cpp)
