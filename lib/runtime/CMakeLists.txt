# The code that runs inside the user's programs. We carry it within us, so there is nothing to find at run time.

# The sandbox maps paths as the preloaded library does.
add_library(repair-runtime STATIC redirect/Linkage.cpp redirect/Paths.cpp)
target_include_directories(repair-runtime PUBLIC ${PROJECT_SOURCE_DIR}/lib)

# repair_loadable(NAME OPTION...) builds the folder NAME as a library whose bytes NAMEImage() gives.
function(repair_loadable name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(repair-${name} MODULE ${sources})
  target_include_directories(repair-${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(repair-${name} PRIVATE -g0 -fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS ${ARGN})
  target_link_options(repair-${name} PRIVATE -s -fno-sanitize=all LINKER:--as-needed LINKER:-z,defs)
  target_link_libraries(repair-${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(repair-${name} PROPERTIES UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_command(OUTPUT ${name}Image.cpp DEPENDS repair-${name} ${embed} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:repair-${name}> -DFUNCTION=${name}Image
            -DOUTPUT=${name}Image.cpp -P ${embed})
  # Kept apart, so that linting the folder does not need it built.
  add_library(repair-${name}-image STATIC ${name}Image.cpp)
  target_include_directories(repair-${name}-image PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  set_target_properties(repair-${name}-image PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(repair-runtime PRIVATE repair-${name}-image)
endfunction()
set(preloaded -Os -fno-builtin -fvisibility=hidden -U_FORTIFY_SOURCE)
repair_loadable(redirect ${preloaded})
repair_loadable(watch ${preloaded})
repair_loadable(breakpoints ${preloaded})
repair_loadable(schemata -O2)

# The coverage runtime is compiled by the user's compiler, so we carry its text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS coverage/TraceFormat.h coverage/Events.h coverage/Runtime.c)
file(READ coverage/TraceFormat.h format)
file(READ coverage/Events.h events)
file(READ coverage/Runtime.c runtime)
file(CONFIGURE OUTPUT RuntimeText.inc @ONLY CONTENT [[
constexpr const char *TraceFormatText = R"text(@format@)text";
constexpr const char *EventsText = R"text(@events@)text";
constexpr const char *RuntimeText = R"text(@runtime@)text";
]])
target_include_directories(repair-runtime SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
