// This run's own folder, and the cache that runs share.
#pragma once

#include "config/Options.h"
#include "support/Descriptor.h"

namespace repair {

/// A run holds a lock on its folder, so the next can tell and remove the
/// folders of runs that were killed.
class WorkFolder {
public:
  /// The run's folder lies outside `Trees`, even if the cache does not.
  static Expected<std::unique_ptr<WorkFolder>>
  open(const Options &Opts, ArrayRef<std::string> Trees);
  ~WorkFolder();

  const std::string &run() const { return Run; }
  const std::string &cache() const { return Cache; }

private:
  Error claimIn(const std::string &Top);

  std::string Run, Cache;
  Descriptor Claim;
};

} // namespace repair
