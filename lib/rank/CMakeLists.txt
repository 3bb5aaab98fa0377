repair_library(rank USES repair-core yaml-cpp)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Weights.yaml)
file(READ Weights.yaml weights)
file(CONFIGURE OUTPUT WeightsText.inc @ONLY CONTENT [[
constexpr const char *WeightsText = R"text(@weights@)text";
]])
target_include_directories(repair-rank SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
