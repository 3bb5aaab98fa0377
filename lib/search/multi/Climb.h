// From partial fixes to a complete one, a failing test at a time.
#pragma once

#include "search/multi/Ascent.h"
#include "search/multi/Findings.h"
#include <list>

namespace repair {

/// Keeps the combination that mends most, its foothold, and looks for what
/// mends one more test on top of it. Several ascents take turns, for different
/// tests and from rival footholds, so that none can hold up the others.
class Climb {
public:
  Climb(const Toolkit &Kit, Findings &Found);

  /// Runs a round of the ascent that has had least, counting its handicap.
  /// False if all have had `Depth` rounds, or there is nothing more to do.
  Expected<bool> nextRound(unsigned Depth);

  bool hasFoothold() const { return !Best.Edits.empty(); }
  /// Every failing test runs some edit of the foothold, so one fault near it
  /// may yet explain them all.
  bool mayShareCause() const;

private:
  struct Route {
    Combination Base;
    TestId Target;
    /// Its handicap and the rounds that it has had.
    unsigned Cost;
    std::unique_ptr<Ascent> Search;
  };
  /// Parts that mended the same tests as those that were chosen.
  struct Swap {
    Parts Out, In;
  };

  std::vector<TestId> targets() const;
  void plan(ArrayRef<Combination> Rivals);
  Expected<Combinations> harvest();
  Combinations variationsOf(ArrayRef<Combination> Ranked) const;
  void rememberSwaps(ArrayRef<Combination> Ranked);
  Expected<bool> advance(Combinations Leads);
  Error followHeadway(Route &From);

  const Toolkit &Kit;
  Findings &Found;
  std::set<Location> Reached;
  /// For each failing test, the ranks of the suspects that it runs.
  std::map<TestId, std::vector<unsigned>> Runs;

  Combination Best;
  std::list<Route> Routes;
  std::vector<Swap> Swaps;
  unsigned HeadwayRoutes = 0;
  /// The rounds that each test has had in vain.
  std::map<TestId, unsigned> Spent;
  std::set<const Attempt *> Harvested;
};

} // namespace repair
