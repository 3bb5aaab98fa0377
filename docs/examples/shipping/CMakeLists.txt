cmake_minimum_required(VERSION 3.20)
project(shipping CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(shipping src/shipping.cpp)
target_include_directories(shipping PUBLIC include)

enable_testing()
find_package(GTest REQUIRED)
add_executable(shipping_test test/shipping_test.cpp)
target_link_libraries(shipping_test PRIVATE shipping GTest::gtest_main)
add_test(NAME shipping_test COMMAND shipping_test)
