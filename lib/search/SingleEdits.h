// Best-first search over single edits, with branch and bound.
//
// Candidates are tried in the order of their prior scores. The tests can only
// lower a score, so once a fix with the score 0.01 is confirmed, no candidate
// whose prior score is below 0.01 can outrank it, and the search ends when only
// those are left.
#pragma once

#include "search/Strategy.h"
#include <set>

namespace repair {

/// Works in rounds of fixed sizes and decides only between them, so that the
/// number of workers cannot change what it finds.
class SingleEdits {
public:
  explicit SingleEdits(SearchContext &Context);

  /// Makes the next round try this, whatever its prior score.
  void seed(Candidate Proposed, double Suspicion);

  /// Lets early rounds that follow no fix take many more lines, where those are
  /// nearly as suspect as the first.
  void coverPlateaus() { CoversPlateaus = StopsEarly; }

  /// Runs a round, and confirms the best survivor. False once there is no need
  /// or no time for another.
  Expected<bool> nextRound();

  /// A survivor has been confirmed.
  bool hasFix() const { return Best > 0; }
  /// A test slice of the test has ruled candidates out, and none of them
  /// wrongly.
  bool reliesOnSlice() const { return TrustsSlice && !FromSlice.empty(); }

  /// Every candidate for the best suspects, the most promising first.
  CandidateRecords everyCandidate(size_t Lines = SIZE_MAX);

private:
  /// A file, and the cost of a schema for some of its lines.
  using BuildKey = std::pair<StringRef, double>;

  BuildKey buildOf(const CandidateRecord &Record) const;
  void addLines(size_t Lines, size_t MostEach = SIZE_MAX);
  void addLinesOfPlateau();
  bool isInShard(const Candidate &Proposed) const;
  /// There is a fix, and the search only looks for a better one.
  bool seeksBetterFix() const { return StopsEarly && hasFix(); }
  bool couldLead(double PriorScore) const;
  bool hasLinesLeft() const;
  bool hasWorkLeft() const;
  size_t competitorsOf(const CandidateRecord &Survivor,
                       const CandidateRecords &Batch) const;
  double priorityOf(const CandidateRecord &Record) const;
  std::set<BuildKey> buildsWorthTheirCost(size_t Count) const;
  CandidateRecords takeFromPool(size_t Count);
  Error screen(const CandidateRecords &Batch, bool MayReuse);
  Error screenOrReuse(const CandidateRecords &Batch);
  Error rescreenOldest();
  void enqueueByVerdict(const CandidateRecords &Batch);
  bool doubtsSlice() const;
  Error retry(size_t Count);
  Error retryOnceMore(unsigned Level, size_t Count);
  Error recheck(size_t Count);
  unsigned plainCostOf(const CandidateRecord &Record) const;
  Error buildSeparately(unsigned Credit);
  Error confirmLeader();

  SearchContext &Context;
  TestGoal Goal;
  bool StopsEarly, CoversPlateaus = false;
  /// Of one run of the first failing test; at least 1.
  unsigned RunCost;
  /// With scores that add up to 1.
  std::vector<Suspect> Suspects;
  size_t LinesAdded = 0;
  unsigned Round = 0;

  std::set<const CandidateRecord *> Known;
  CandidateRecords Seeds, Pool, Undecided, NeedingBuild, FromSlice;
  /// Rounds whose verdicts are those of an earlier run, and led to no fix.
  std::deque<CandidateRecords> Cached;
  /// No candidate that failed in a test slice has fixed the whole test.
  bool TrustsSlice = true;
  /// How often a record has been retried with a larger budget.
  std::map<const CandidateRecord *, unsigned> Retries;
  /// Lines where some candidate or forced condition fixed a test.
  std::set<std::pair<StringRef, unsigned>> Responsive;
  unsigned RebuildCredit = 0;
  /// What is left to add to it once there is a fix.
  unsigned CreditAfterFix = 24 * cost::CxxCompile;
  /// The weight of the best confirmed survivor.
  double Best = 0;
  /// The least prior score that is still worth a try.
  double Floor = 0;
};

} // namespace repair
