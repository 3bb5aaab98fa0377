repair_test(isolation USES seccomp)
