// Every candidate that a search has made, and its verdict.
#pragma once

#include "rank/Rank.h"
#include "support/Progress.h"
#include "validate/Validator.h"
#include <deque>

namespace repair {

using Attempts = std::vector<Attempt *>;

class Ledger {
public:
  /// `Screening` may be `Plain`. `Whole` is the goal of a complete fix.
  Ledger(Validator &Screening, Validator &Plain, Goal Whole, Progress &Status)
      : Screening(Screening), Plain(Plain), Whole(std::move(Whole)),
        Status(Status) {}

  /// Gives the survivors of a confirmation their `Harm`, if they do any.
  using Audit = std::function<Error(const Attempts &, const Deadline &)>;
  void auditWith(Audit Check) { Auditing = std::move(Check); }

  const Goal &whole() const { return Whole; }

  /// A patch has one attempt, which keeps its most promising description.
  Attempt &enter(Candidate What, double Suspicion);

  /// Judges the attempts against the whole goal or a part of it, and records
  /// what that means for the whole. An attempt that meets a goal with fewer
  /// failing tests is `Partial`; one that meets a goal with fewer passing tests
  /// keeps its result, as it has yet to meet the others.
  Error screen(const Attempts &Which, const Goal &Aim, const Deadline &Until);

  /// Builds each from its text, runs every test, and audits it. Only then may
  /// it be reported.
  Error confirm(const Attempts &Which, const Deadline &Until);

  /// Screens patches that are only steps of a search. They are counted, but no
  /// attempt changes, so nothing comes to be reported.
  Expected<std::vector<Verdict>> probe(ArrayRef<Patch> Patches, const Goal &Aim,
                                       const Deadline &Until);

  /// Null if the patch has not been entered.
  const Attempt *find(const Patch &Change) const;
  const std::deque<Attempt> &all() const { return All; }
  /// The attempts with a result, the most promising first.
  Attempts with(Verdict::Kind Result);
  Stats stats() const;

private:
  Expected<std::vector<Verdict>> judge(Validator &By, const Attempts &Which,
                                       const Goal &Aim, const Deadline &Until);
  void doubtLineOf(const Attempt &Fallen);

  Error audit(const Attempts &Survivors, const Deadline &Until);

  Validator &Screening, &Plain;
  Audit Auditing;
  Goal Whole;
  Progress &Status;
  std::deque<Attempt> All;
  std::map<Patch, Attempt *> ByPatch;
  /// Those with a verdict, and whether each builds.
  std::map<Patch, bool> Probed;
  Seconds Spent{0};
};

} // namespace repair
