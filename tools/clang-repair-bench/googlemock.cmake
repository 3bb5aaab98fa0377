# The CMakeLists.txt that tools/bench.sh gives Debian's googletest sources. It builds GoogleMock
# with four of its test programs; upstream's builds about a hundred.
cmake_minimum_required(VERSION 3.25)
project(googlemock CXX)
enable_testing()
find_package(Threads REQUIRED)
include_directories(googletest googletest/include googlemock googlemock/include)

add_library(framework googletest/src/gtest-all.cc googlemock/src/gmock_main.cc)
target_link_libraries(framework Threads::Threads)

file(GLOB sources googlemock/src/gmock-*.cc)
list(FILTER sources EXCLUDE REGEX "gmock-all.cc$")
add_library(mock OBJECT ${sources} googlemock/src/gmock.cc)

foreach(name gmock-cardinalities gmock-internal-utils gmock-nice-strict gmock)
  add_executable(${name}_test googlemock/test/${name}_test.cc)
  target_link_libraries(${name}_test mock framework)
  add_test(NAME ${name} COMMAND ${name}_test)
endforeach()
