// The processes below this one. Nothing here allocates, so a keeper may use it.
#pragma once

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

/// Sends SIGKILL to each child. False if none could be found.
bool killChildren();

} // namespace repair
