find_library(SECCOMP_LIBRARY seccomp REQUIRED)
repair_library(sandbox USES repair-runtime repair-support ${SECCOMP_LIBRARY})
