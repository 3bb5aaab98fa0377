# The same objects go into our programs and into the plugin.
repair_library(checks AST OBJECT)

# It links nothing: clang-tidy provides every symbol when it loads the plugin.
add_library(ClangRepairTidyModule MODULE $<TARGET_OBJECTS:repair-checks>)
set_target_properties(ClangRepairTidyModule PROPERTIES PREFIX "" LINKER_LANGUAGE CXX)
