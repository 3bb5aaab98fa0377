cmake_minimum_required(VERSION 3.25)
project(units CXX)

find_package(ClangRepair REQUIRED)
add_library(units MODULE ConvertUnit.cpp)
target_link_libraries(units PRIVATE ClangRepair::Plugin)
