// Whether a patch that passes the tests keeps what the change was for.
#pragma once

#include "change/Intent.h"
#include "change/Liveness.h"
#include "change/Undoing.h"
#include "rank/Rank.h"

namespace repair::change {

class Judge {
public:
  /// `Fatal` says that a blamed test crashes or hangs, which no change means.
  Judge(const Lab &With, const Blame &Known, IntentEvidence Evidence,
        bool Fatal)
      : With(With), Known(Known), Evidence(std::move(Evidence)), Fatal(Fatal),
        Lives(With, Known) {}

  /// Sets the `Intent` of each. Only the likeliest few meet the traps, and the
  /// others are taken to be unproven until they are judged again.
  Error judge(ArrayRef<CandidateRecord *> Survivors, const Deadline &Until);

  /// Whether that is plain without a run. Safe on any thread.
  bool undoesByText(const CandidateRecord &Record) const;

private:
  /// Nothing if it depends on whether the culprit stays alive.
  std::optional<Intent> byText(const CandidateRecord &Survivor,
                               Relation Related) const;
  Intent byLife(Relation Related, Life State) const;

  const Lab &With;
  const Blame &Known;
  const IntentEvidence Evidence;
  const bool Fatal;
  Liveness Lives;
  std::map<Patch, Intent> Settled;
};

} // namespace repair::change
