// Reading from a compiler's messages which woven patches it refuses.
#pragma once

#include "validate/schemata/Weave.h"

namespace repair::woven {

struct Blame {
  /// The complaint, by index in the weave.
  std::map<size_t, std::string> Patches;
  /// Sites where the switch itself is refused. Their patches are not to blame.
  std::set<Site> Sites;

  bool empty() const { return Patches.empty() && Sites.empty(); }
};

/// `Placed` is what `Woven` was made from.
Blame assignBlame(StringRef Diagnostics, const Weave &Woven,
                  ArrayRef<const Placement *> Placed,
                  const SourceFiles &Sources);

} // namespace repair::woven
