repair_library(rank USES repair-core yaml-cpp)

foreach(file Weights.yaml Trees.txt)
  get_filename_component(name ${file} NAME_WE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${name}Text.inc @ONLY CONTENT [[
constexpr const char *@name@Text = R"text(@text@)text";
]])
endforeach()
target_include_directories(repair-rank SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
