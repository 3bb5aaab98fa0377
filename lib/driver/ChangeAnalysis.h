// The user's change as evidence: whether it is to blame, which part of it, and
// whether that is a slip or meant. See docs/changes.md.
#pragma once

#include "change/Judge.h"
#include "change/updates/TestUpdates.h"
#include "driver/Session.h"
#include "search/CandidateStore.h"

namespace repair {

class ProjectSpace;

class ChangeAnalysis {
public:
  /// Finds the base and the culprit, and adds them and the cause, as far as it
  /// is known, to `Summary` and to `Space`. Null if there is no change. It
  /// costs about one build.
  static Expected<std::unique_ptr<ChangeAnalysis>>
  start(const RepairSession &Session, ProjectSpace &Space,
        const Deadline &Until, Report &Summary);

  /// The same without a search. The work tree may already have `Edits`, which
  /// the session lacks.
  static Expected<std::unique_ptr<ChangeAnalysis>>
  start(const RepairSession &Session, const Coverage *Covered,
        const Patch &Edits, const Deadline &Until);

  ChangeAnalysis(const RepairSession &Session, const Coverage *Covered,
                 TestGoal Whole, unsigned RunCost = 0);

  /// For a patch with which the failing tests pass.
  Expected<bool> isUndoneBy(const Patch &Change, const Deadline &Until);
  /// The texts with which the blamed tests pass; empty if none is blamed.
  FileTexts passingBase() const;
  /// False if any fix would only undo what was meant.
  bool isWorthASearch() const;
  /// Has the store's survivors judged from now on, and enters the revert.
  Error attach(CandidateStore &Store, ProjectSpace &Space,
               const Deadline &Until);
  /// Compares the best survivors that keep the intent with the base.
  Error consultBase(CandidateStore &Store, const Deadline &Until) const;
  /// A confirmed fix mends the blamed tests and keeps the intent.
  bool isRepairedIn(const CandidateStore &Store) const;
  /// Sets the cause, and unless that is a slip the updates of the tests.
  Error conclude(bool HasRepair, Report &Summary, const Deadline &Until);

private:
  Error findBlame(const Patch &Edits, const Deadline &Until);
  Error weighIntent(const Deadline &Until);
  Error findUpdates(const Deadline &Until);
  void describe(Report &Summary, bool HasRepair) const;
  std::string describeInnocence() const;

  const RepairSession &Session;
  const std::unique_ptr<Validator> Fast;
  const change::Lab With;
  /// Null if there is no change.
  std::shared_ptr<const change::Blame> Known;
  /// A blamed test that crashes, hangs or draws a sanitizer report.
  std::optional<TestId> Fatal;
  change::IntentEvidence Meant;
  std::optional<change::UpdatedTests> Updated;
  std::optional<change::Judge> Judging;
};

} // namespace repair
