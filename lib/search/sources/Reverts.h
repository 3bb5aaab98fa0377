// The ways to take back some of the change since `--since`, or of what is not
// yet committed.
#pragma once

#include "search/CandidateSource.h"

namespace repair {

inline constexpr StringRef RevertPattern = "revert-change";

struct HunkReverts {
  Candidate Whole;
  /// A line each. Together and in this order they are `Whole`.
  std::vector<Candidate> ByLine;
  /// Words within a line, and runs of deleted lines.
  std::vector<Candidate> Others;
};

struct RecentChange {
  /// For each run of changed lines in an editable file. The less a revert takes
  /// away of what the change wrote, the higher is its prior.
  std::vector<HunkReverts> Hunks;
  /// These have nothing to go back to.
  bool HasNewFiles = false;
};

/// Asks git. Where it cannot say, as in a shallow clone or without git, there
/// is no change; localization has told the user.
RecentChange readRecentChange(const CandidateRequest &Request,
                              const Deadline &Until);

/// Reverts of words, lines, hunks and neighbouring hunks.
class RevertSource : public CandidateSource {
public:
  using CandidateSource::CandidateSource;

  Expected<std::vector<Candidate>> propose(ArrayRef<Suspect>,
                                           const Deadline &Until) override;
};

} // namespace repair
