// Every candidate that a search has made, and its verdict.
#pragma once

#include "rank/Rank.h"
#include "support/Progress.h"
#include "validate/Validator.h"
#include <deque>

namespace repair {

using CandidateRecords = std::vector<CandidateRecord *>;

class CandidateStore {
public:
  /// `Screening` may be `Plain`. `Whole` is the goal of a complete fix.
  CandidateStore(Validator &Screening, Validator &Plain, TestGoal Whole,
                 Progress &Status)
      : Screening(Screening), Plain(Plain), Whole(std::move(Whole)),
        Status(Status) {}

  /// Gives the survivors of a confirmation their `Harm`, if they do any.
  using Audit =
      std::function<Error(const CandidateRecords &, const Deadline &)>;
  void auditWith(Audit Check) { Auditing = std::move(Check); }
  /// Runs beside each confirmation, to give idle cores the audit's builds.
  void prepareAuditsWith(Audit Prepare) { Preparing = std::move(Prepare); }
  /// Gives survivors their `Intent`, after each screening and confirmation.
  void judgeIntentWith(Audit Judge) { JudgeIntent = std::move(Judge); }
  /// Spares the long runs of candidates that can only be worse than one in
  /// hand, which stay `Untried`. The function marks those that undo the change.
  void skipWhere(std::function<bool(CandidateRecord &)> IsNeedless) {
    Needless = std::move(IsNeedless);
  }

  /// Is told of each confirmed fix that outweighs all before it, and that does
  /// not undo the change.
  void onNewLeader(std::function<void(CandidateRecord &)> Listener) {
    Announce = std::move(Listener);
  }

  /// Is told of each call of the screening validator, with `Made` in its goal.
  using ScreeningListener =
      std::function<void(ArrayRef<Patch>, ArrayRef<Verdict>, const TestGoal &)>;
  void onScreened(ScreeningListener Listener) {
    Screened = std::move(Listener);
  }

  const TestGoal &whole() const { return Whole; }

  /// A patch has one record, which keeps its most promising description.
  CandidateRecord &add(Candidate Proposed, double Suspicion);

  /// Validates the records with the screening validator, and keeps the
  /// verdicts.
  Error screen(const CandidateRecords &Records, TestGoal Goal,
               const Deadline &Until);

  /// Builds each from its text, runs every test, and audits it. Only then may
  /// it be reported.
  Error confirm(const CandidateRecords &Records, const Deadline &Until);

  /// Screens patches that are only steps of a search. They are counted, but no
  /// record changes, so nothing comes to be reported.
  Expected<std::vector<Verdict>>
  probe(ArrayRef<Patch> Patches, const TestGoal &Goal, const Deadline &Until);

  /// Gives a record the verdict of a probe that has ruled its patch out, if
  /// one has. That may be `FromSlice`.
  bool recallProbe(CandidateRecord &Record);

  /// All patches that do not build, or leave the first failing test failing.
  std::map<Patch, Verdict> ruledOut() const;
  /// Such verdicts of another search count as those of probes.
  void recall(std::map<Patch, Verdict> Earlier) { Refuted.merge(Earlier); }

  /// Null if the patch has not been entered.
  const CandidateRecord *find(const Patch &Change) const;
  const std::deque<CandidateRecord> &all() const { return All; }
  /// The records with a result, the most promising first.
  CandidateRecords with(Verdict::Kind Result);
  Stats stats() const;

private:
  Expected<std::vector<Verdict>> judge(Validator &By, ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &Until);
  Expected<std::vector<Verdict>> judgeInScreening(ArrayRef<Patch> Patches,
                                                  TestGoal Goal,
                                                  const Deadline &Until);
  void penalizeLineOf(const CandidateRecord &Rejected);
  Error rescreenSurvivors(std::vector<TestId> Refuting, const Deadline &Until);

  bool isBesideHarm(const CandidateRecord &Record) const;
  Error confirmByPlainBuilds(const CandidateRecords &Records, bool Audited,
                             const Deadline &Until);
  Error audit(const CandidateRecords &Survivors, const Deadline &Until);
  void markConfirmed(const CandidateRecords &Survivors);

  Validator &Screening, &Plain;
  Audit Auditing, Preparing, JudgeIntent;
  std::function<bool(CandidateRecord &)> Needless;
  std::function<void(CandidateRecord &)> Announce;
  ScreeningListener Screened;
  double LeadersWeight = -1;
  TestGoal Whole;
  Progress &Status;
  std::deque<CandidateRecord> All;
  std::map<Patch, CandidateRecord *> ByPatch;
  /// Those with a verdict, and whether each builds.
  std::map<Patch, bool> Probed;
  /// Those that do not build, or leave the first failing test failing.
  std::map<Patch, Verdict> Refuted;
  Seconds Spent{0};
};

} // namespace repair
