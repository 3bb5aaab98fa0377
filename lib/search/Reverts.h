// The ways to take back some of a change to a file.
#pragma once

#include "core/Candidate.h"

namespace repair {

inline constexpr StringRef RevertPattern = "revert-change";

struct HunkReverts {
  Candidate Whole;
  /// A line each. Together and in this order they are `Whole`.
  std::vector<Candidate> ByLine;
  /// Words within a line, and runs of deleted lines.
  std::vector<Candidate> Others;
};

/// For each run of lines in which `Now` differs from `Old`. The less a revert
/// takes away of what the change wrote, the higher is its prior.
std::vector<HunkReverts> revertsOf(const std::string &File,
                                   const SourceFile &Now, StringRef Old);

} // namespace repair
