repair_library(localize USES repair-testing)

# The runtime is compiled by the user's compiler, so the program carries its text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime/Layout.h runtime/Runtime.c)
file(READ runtime/Layout.h layout)
file(READ runtime/Runtime.c runtime)
file(CONFIGURE OUTPUT RuntimeText.inc @ONLY CONTENT [[
constexpr const char *LayoutText = R"text(@layout@)text";
constexpr const char *RuntimeText = R"text(@runtime@)text";
]])
target_include_directories(repair-localize SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
