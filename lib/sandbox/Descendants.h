// The processes below this one. Nothing here allocates, so a reaper may use it.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include <cstdint>
#include <sys/types.h>

namespace repair {

struct ResourceUse {
  /// With that of the children that they have waited for.
  double CpuSeconds = 0;
  /// Resident and backed by no file.
  uint64_t Bytes = 0;
  pid_t Largest = 0;
};

ResourceUse useOfDescendants();

/// Whether a process below `Parent` passes the test.
bool anyDescendant(pid_t Parent, llvm::function_ref<bool(pid_t)> Test);

/// Calls `Visit` with each name in an open folder, but for "." and "..".
void forEachEntry(int Folder, llvm::function_ref<void(const char *)> Visit);

/// Sends SIGKILL to each child. False if none could be found.
bool killChildren();

} // namespace repair
