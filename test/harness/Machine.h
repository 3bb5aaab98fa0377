// What this machine lets a test do.
#pragma once

#include "harness/Folder.h"

namespace repair::test {

/// Whether we may make the namespaces of an overlay.
inline bool overlayWorks() {
  return Folder().shell("unshare -Urmpfn --mount-proc true").succeeded();
}

} // namespace repair::test
