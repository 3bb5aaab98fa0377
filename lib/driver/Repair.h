// The whole run, from options to ranked fixes.
#pragma once

#include "config/Options.h"
#include "core/Candidate.h"
#include "support/Progress.h"

namespace repair {

struct RepairResult {
  Report Summary;
  /// The bytes that the fixes were tested against.
  std::shared_ptr<SourceFiles> Sources;
  /// Under `--dry-run`, what would have been tried.
  std::vector<Candidate> Untried;
};

/// `Until` cancels; the time limit comes from the options.
Expected<RepairResult> runRepair(const Options &Opts, const Deadline &Until,
                                 Progress &Status);
/// The same, but it stops at the suspects.
Expected<RepairResult> runLocalize(const Options &Opts, const Deadline &Until,
                                   Progress &Status);

} // namespace repair
