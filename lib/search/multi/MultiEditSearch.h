// Greedy hill climbing from partial fixes to a complete one, a failing test at
// a time.
//
// If edit A fixes test 1 and breaks nothing, test 2 is localized and searched
// again with A applied. Each step fixes more tests than the last, so it ends. A
// may pass by luck, so a few alternatives to it are searched too.
#pragma once

#include "search/multi/CombinedFixes.h"
#include "search/multi/PerTestSearch.h"
#include <list>

namespace repair {

/// Keeps the combination that fixes most, and looks for what
/// fixes one more test on top of it. Several per-test searches take turns, for
/// different tests and from alternative partial fixes, so that none can hold up
/// the others.
class MultiEditSearch {
public:
  MultiEditSearch(const MultiEditContext &Shared, CombinedFixes &Found);

  /// Runs a round of the per-test search that has had least, counting its
  /// handicap. False if all have had `Depth` rounds, the effort is spent, or
  /// there is nothing more to do.
  Expected<bool> nextRound(unsigned Depth);

  bool hasPartialFix() const { return !Best.Edits.empty(); }
  /// How much effort it deserves, where single edits that show nothing get 1.
  double promise() const;
  /// Every failing test runs some edit of the partial fix, so one fault near it
  /// may yet explain them all.
  bool mayShareCause() const;

private:
  struct Branch {
    Combination Base;
    TestId Target;
    /// Its handicap and the rounds that it has had.
    unsigned Cost;
    std::unique_ptr<PerTestSearch> Search;
  };

  std::vector<TestId> targets() const;
  void plan(ArrayRef<Combination> Alternatives);
  Expected<Combinations> partialSingleEdits();
  Expected<bool> advance(Combinations Promising);
  Error followProgress(Branch &From);

  const MultiEditContext &Shared;
  CombinedFixes &Found;

  /// For each failing test, the ranks of the suspects that it runs.
  std::map<TestId, std::vector<unsigned>> Runs;

  Combination Best;
  std::list<Branch> Branches;
  unsigned ProgressBranches = 0, PartialFixes = 0;
  bool HasProgressed = false;
  /// The rounds that each test has had in vain.
  std::map<TestId, unsigned> Spent;
  std::set<const CandidateRecord *> TakenFromSingles;
};

} // namespace repair
