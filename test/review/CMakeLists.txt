# These drive the real program over HTTP, so they are scripts with a server in them.
find_program(REPAIR_NODE node)
if(NOT REPAIR_NODE)
  message(STATUS "Node.js is missing, so `suggest` is not tested; run tools/setup-review-tests.sh")
  return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS *.test.mjs)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME review.${name} COMMAND ${REPAIR_NODE} ${script})
  set_tests_properties(review.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                       ENVIRONMENT CLANG_REPAIR=$<TARGET_FILE:clang-repair>)
endforeach()
