# The libraries that we build on. tools/setup.sh installs them.

find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
function(llvm_config variable flag)
  execute_process(COMMAND ${LLVM_CONFIG} ${flag} OUTPUT_VARIABLE value
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${value} PARENT_SCOPE)
endfunction()
llvm_config(LLVM_VERSION --version)
llvm_config(LLVM_BINARY_DIR --bindir)
llvm_config(LLVM_INCLUDE_DIR --includedir)
llvm_config(LLVM_LIBRARY_DIR --libdir)
if(NOT LLVM_VERSION MATCHES "^19\\.")
  message(FATAL_ERROR "clang-repair needs LLVM 19, but ${LLVM_CONFIG} is ${LLVM_VERSION}. "
                      "Run tools/setup.sh, or set LLVM_CONFIG.")
endif()

find_library(LLVM_LIBRARY NAMES LLVM-19 LLVM HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
target_link_libraries(llvm INTERFACE ${CLANG_LIBRARY} ${LLVM_LIBRARY} Threads::Threads)
target_include_directories(llvm INTERFACE ${PROJECT_SOURCE_DIR}/lib)
target_compile_definitions(llvm INTERFACE REPAIR_VERSION="${PROJECT_VERSION}"
                                          REPAIR_LLVM_BINARY_DIR="${LLVM_BINARY_DIR}")
