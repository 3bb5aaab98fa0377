// Best-first search over single edits, with branch and bound.
//
// Candidates are tried in the order of their prior scores. The tests can only
// lower a score, so once a fix with the score 0.01 is confirmed, no candidate
// whose prior score is below 0.01 can outrank it, and the search ends when only
// those are left.
#pragma once

#include "search/single/SecondTries.h"

namespace repair {

struct RoundSize {
  size_t NewLines, Candidates, Retries;
  /// How many that failed in a test slice get the whole test.
  size_t Rechecks;
  /// For plain builds, and for runs of a long test beyond its slice, in the
  /// unit of `Cost.h`.
  unsigned RebuildCredit, RunCredit;
};

/// Works in rounds of counted sizes and decides only between them, so that the
/// number of workers cannot change what it finds.
class SingleEdits {
public:
  explicit SingleEdits(SearchContext &Context);
  SingleEdits(const SingleEdits &) = delete;

  /// Makes the next round try this, whatever its prior score.
  void seed(Candidate Proposed, double Suspicion) {
    Pool.seed(std::move(Proposed), Suspicion);
  }

  /// Lets early rounds that follow no fix take many more lines, where those are
  /// nearly as suspect as the first.
  void coverPlateaus() { CoversPlateaus = StopsEarly; }

  /// Runs a round, and confirms the best survivor. False once there is no need
  /// or no time for another.
  Expected<bool> nextRound();

  /// A survivor has been confirmed.
  bool hasFix() const { return Lead.hasFix(); }
  /// Some edit, or a forced condition, has fixed a test.
  bool hasResponse() const { return Pool.hasResponse(); }
  bool hasTriedAll() const;
  /// A test slice of the test has ruled candidates out, and none of them
  /// wrongly.
  bool reliesOnSlice() const { return Again.reliesOnSlice(); }

  /// Every candidate for the best suspects, the most promising first.
  CandidateRecords everyCandidate(size_t Lines = SIZE_MAX);

private:
  size_t competitorsOf(const CandidateRecord &Survivor,
                       const CandidateRecords &Batch) const;
  CandidateRecords nextBatch(size_t Count);
  Error screen(const CandidateRecords &Batch, bool MayReuse);
  Error screenOrReuse(const CandidateRecords &Batch);
  Error rescreenOldest();
  void enqueueByVerdict(const CandidateRecords &Batch);

  SearchContext &Context;
  TestGoal Goal;
  bool StopsEarly, CoversPlateaus = false;
  /// Of one run of the first failing test; at least 1.
  unsigned RunCost;
  unsigned Round = 0;
  RoundSize Size{};

  Leader Lead;
  CandidatePool Pool;
  SecondTries Again;
  /// Rounds whose verdicts are those of an earlier run, and led to no fix.
  std::deque<CandidateRecords> Cached;
};

} // namespace repair
