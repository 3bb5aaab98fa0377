repair_library(validate AST USES repair-localize repair-syntax repair-testing)

# Woven programs load this library. It is embedded, so there is nothing to find at run time.
add_library(repair-switches MODULE runtime/Runtime.cpp)
target_compile_options(repair-switches PRIVATE -O2 -fno-exceptions -fno-sanitize=all)
target_include_directories(repair-switches PRIVATE ${PROJECT_SOURCE_DIR}/lib)
set(runtime ${CMAKE_CURRENT_BINARY_DIR}/switches.so)
set_target_properties(repair-switches PROPERTIES PREFIX "" OUTPUT_NAME switches
  LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}> LINKER_LANGUAGE C UNITY_BUILD OFF)
add_dependencies(repair-validate repair-switches)
set_source_files_properties(RuntimeImage.cpp PROPERTIES OBJECT_DEPENDS ${runtime}
  COMPILE_DEFINITIONS "RUNTIME_FILE=\"${runtime}\"" SKIP_PRECOMPILE_HEADERS ON)
# ccache does not see what the assembler includes, so make the runtime's sources part of the key.
file(GLOB runtime_sources runtime/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime_sources})
foreach(source IN LISTS runtime_sources)
  file(MD5 ${source} hash)
  set_property(SOURCE RuntimeImage.cpp APPEND PROPERTY COMPILE_DEFINITIONS RUNTIME_${hash})
endforeach()
