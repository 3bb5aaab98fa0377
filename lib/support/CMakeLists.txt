repair_library(support)
file(GLOB supervisor_sources CONFIGURE_DEPENDS supervisor/*.cpp)
target_sources(repair-support PRIVATE ${supervisor_sources} redirect/Linkage.cpp redirect/Paths.cpp)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
target_link_libraries(repair-support PRIVATE ${SECCOMP_LIBRARY})

# Builds a folder as a library that programs load. It is embedded, so there is nothing to find at run time.
function(repair_preloaded name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(repair-${name} MODULE ${sources})
  target_include_directories(repair-${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(repair-${name} PRIVATE -Os -g0 -fno-exceptions -fno-sanitize=all -fno-builtin
    -fvisibility=hidden -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(repair-${name} PRIVATE -s -fno-sanitize=all LINKER:--as-needed LINKER:-z,defs)
  target_link_libraries(repair-${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(repair-${name} PROPERTIES UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_command(OUTPUT ${name}Image.cpp DEPENDS repair-${name} Embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:repair-${name}> -DFUNCTION=${name}Image
            -DOUTPUT=${name}Image.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake)
  # Kept apart, so that linting the folder does not need it built.
  add_library(repair-${name}-image STATIC ${name}Image.cpp)
  target_include_directories(repair-${name}-image PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  set_target_properties(repair-${name}-image PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(repair-support PRIVATE repair-${name}-image)
endfunction()
repair_preloaded(redirect)
repair_preloaded(watch)
