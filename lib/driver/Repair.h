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

/// Is told the result so far: once the tests have run, and again when there are
/// suspects.
using RepairObserver = std::function<void(const RepairResult &)>;

/// `Until` cancels; the time limit comes from the options.
Expected<RepairResult> runRepair(const Options &Opts, const Deadline &Until,
                                 Progress &Status,
                                 const RepairObserver &Observe = {});
/// The same, but it stops at the suspects.
Expected<RepairResult> runLocalize(const Options &Opts, const Deadline &Until,
                                   Progress &Status,
                                   const RepairObserver &Observe = {});

} // namespace repair
