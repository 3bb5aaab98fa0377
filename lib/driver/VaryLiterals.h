// Inputs near that of a failed check, as edits of the literals in its test.
#pragma once

#include "change/Version.h"

namespace repair {

struct VariedLiteral {
  Patch Change;
  /// The literal that is nearest to the check, as it was and as it becomes.
  std::string Old, New;
  unsigned Line = 0;
};

/// Varies the numbers and strings of the statement at `Line` and of the few
/// before it, the nearest first. What stands in several of them changes in all,
/// so that a test which expects its input back still can pass.
std::vector<VariedLiteral> varyLiterals(const std::string &File,
                                        const change::Version &Code,
                                        unsigned Line);

} // namespace repair
