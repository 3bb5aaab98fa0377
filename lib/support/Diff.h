// Line differences and the unified diff format.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair {

/// Lines that give way to others. Starts count from 1; an empty side starts at
/// the line that follows it.
struct LineChange {
  unsigned OldStart = 0, OldCount = 0, NewStart = 0, NewCount = 0;
  bool operator==(const LineChange &) const = default;
};

/// The changes from `Old` to `New`, in order and without context.
std::vector<LineChange> diffLines(StringRef Old, StringRef New);

/// One file's part of a diff that `git apply` takes; empty for equal texts.
std::string unifiedDiff(StringRef Path, StringRef Old, StringRef New,
                        unsigned Context = 3);

} // namespace repair
