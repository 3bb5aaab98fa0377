repair_library(support)

# Programs in a copy load this library. It is embedded, so there is nothing to find at run time.
file(GLOB redirect_sources CONFIGURE_DEPENDS redirect/*.cpp)
add_library(repair-redirect MODULE ${redirect_sources})
target_include_directories(repair-redirect PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(repair-redirect PRIVATE -Os -g0 -fno-exceptions -fno-sanitize=all
  -fvisibility=hidden -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(repair-redirect PRIVATE -s -fno-sanitize=all LINKER:--as-needed LINKER:-z,defs)
target_link_libraries(repair-redirect PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(repair-redirect PROPERTIES UNITY_BUILD OFF
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT RedirectImage.cpp DEPENDS repair-redirect redirect/Embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:repair-redirect> -DOUTPUT=RedirectImage.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/redirect/Embed.cmake)
# Kept apart, so that linting the folder does not need it built.
add_library(repair-redirect-image STATIC RedirectImage.cpp)
target_include_directories(repair-redirect-image PRIVATE ${PROJECT_SOURCE_DIR}/lib)
set_target_properties(repair-redirect-image PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(repair-support PRIVATE repair-redirect-image)
