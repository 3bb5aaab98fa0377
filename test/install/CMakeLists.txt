repair_test(install USES repair-config NEEDS clang-repair ClangRepair ClangRepairTidyModule manual)
if(TARGET clang-repair-bench)
  add_dependencies(install-test clang-repair-bench)
endif()
