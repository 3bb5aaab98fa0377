// The whole run, from options to ranked fixes.
#pragma once

#include "config/Options.h"
#include "core/Candidate.h"
#include "support/Progress.h"

namespace repair {

struct RepairSession;

struct RepairResult {
  Report Summary;
  /// The bytes that the fixes were tested against.
  std::shared_ptr<SourceFiles> Sources;
  /// Under `--dry-run`, what would have been tried.
  std::vector<Candidate> Untried;
  /// While the search goes on, the best fix that it has confirmed so far. It
  /// is not `Validated` while some tests are still deferred.
  std::optional<Fix> Leader;
};

/// Is told the result so far: at the first failure, when more tests have run,
/// when there are suspects, and when there is a new leader.
using RepairObserver = std::function<void(const RepairResult &)>;

/// `Until` cancels; the time limit comes from the options. Once a test has
/// failed, either leaves a result with what was known by then.
Expected<RepairResult> runRepair(const Options &Opts, const Deadline &Until,
                                 Progress &Status,
                                 const RepairObserver &Observe = {});
/// The same, but it stops at the suspects.
Expected<RepairResult> runLocalize(const Options &Opts, const Deadline &Until,
                                   Progress &Status,
                                   const RepairObserver &Observe = {});
/// The same in a session that is open.
Expected<RepairResult> localizeIn(RepairSession &Session, const Deadline &Until,
                                  const RepairObserver &Observe = {});

} // namespace repair
