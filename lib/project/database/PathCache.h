// Canonical names for the many paths that a build mentions.
#pragma once

#include "sandbox/Layers.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace repair {

/// Remembers its answers. `Base` is always canonical. Safe on any thread.
class PathCache {
public:
  /// With all links resolved.
  std::string real(const Layers &Files, StringRef Base, StringRef Path);
  /// The same, but if the file itself is a link, it names the link.
  std::string entry(const Layers &Files, StringRef Base, StringRef Path);

private:
  std::mutex Lock;
  llvm::StringMap<std::string> Known;
};

} // namespace repair
