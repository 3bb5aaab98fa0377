repair_test(install USES repair-config
            NEEDS clang-repair clang-repair-bench ClangRepairTidyModule manual)
