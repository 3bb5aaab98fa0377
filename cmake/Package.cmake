# The CMake package ClangRepair: the public headers, and the library behind them.

set(headers core/Patch.h generate/FixPattern.h search/CandidateSource.h validate/Validator.h driver/Repair.h
            config/CommandLine.h generate/donors/Clauses.h generate/donors/Statements.h generate/donors/Values.h)
# They bring along what they include.
set(installed)
while(headers)
  list(POP_FRONT headers header)
  if(NOT header IN_LIST installed AND EXISTS ${PROJECT_SOURCE_DIR}/lib/${header})
    list(APPEND installed ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES lib/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clang-repair/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lib/${header})
    file(STRINGS lib/${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"(.*)\"" "\\1")
    list(APPEND headers ${includes})
  endif()
endwhile()

repair_layers_below(objects repair-driver "")
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:repair-\\0>")
add_library(ClangRepair STATIC ${objects})
set_target_properties(ClangRepair PROPERTIES LINKER_LANGUAGE CXX)
install(TARGETS ClangRepair ARCHIVE DESTINATION lib)

include(CMakePackageConfigHelpers)
set(package lib/cmake/ClangRepair)
configure_package_config_file(cmake/ClangRepairConfig.cmake.in ${package}/ClangRepairConfig.cmake
                              INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${package}/ClangRepairConfigVersion.cmake COMPATIBILITY ExactVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package}/ DESTINATION ${package})
