// The search over single edits, the most promising first.
#pragma once

#include "search/Strategy.h"
#include <set>

namespace repair {

/// Works in rounds of fixed sizes and decides only between them, so that the
/// number of workers cannot change what it finds.
class SingleEdits {
public:
  /// `Aim` may have only some of the failing tests. Survivors are then partial,
  /// and candidates that failed another goal are tried again.
  SingleEdits(SearchContext &Context, Goal Aim, std::vector<Suspect> Lines);
  SingleEdits(SearchContext &Context, const Goal &Aim)
      : SingleEdits(Context, Aim, Context.Space.suspects(Aim.Failing)) {}

  /// Makes the next round try this, whatever its promise.
  void seed(Candidate What, double Suspicion);

  /// Runs a round, and confirms the best survivor. False once there is no need
  /// or no time for another.
  Expected<bool> nextRound();

  /// A survivor has been confirmed.
  bool hasFix() const { return Best > 0; }
  /// An excerpt of the test has ruled candidates out, and none of them wrongly.
  bool reliesOnExcerpt() const { return TrustsExcerpt && !Presumed.empty(); }
  ArrayRef<Suspect> suspects() const { return Suspects; }
  /// Every candidate for the best suspects, the most promising first.
  Attempts everyCandidate(size_t Lines = SIZE_MAX);

private:
  /// A file, and the cost of weaving some of its lines.
  using Build = std::pair<StringRef, double>;

  Build buildOf(const Attempt &Each) const;
  void widen(size_t Lines);
  bool isInShard(const Candidate &What) const;
  /// There is a fix, and the search only looks for a better one.
  bool isClosing() const { return StopsEarly && hasFix(); }
  bool couldLead(double Promise) const;
  bool hasLinesLeft() const;
  double urgencyOf(const Attempt &Each) const;
  std::set<Build> buildsWorthTheirCost(size_t Count) const;
  Attempts takeFromPool(size_t Count);
  Error screen(const Attempts &Batch, bool MayRecall);
  Error screenOrRecall(const Attempts &Batch);
  Error rescreenOldest();
  void sortOut(const Attempts &Batch);
  bool doubtsExcerpt() const;
  Error retry(size_t Count);
  Error recheck(size_t Count);
  unsigned plainCostOf(const Attempt &Each) const;
  Error rebuildUnwoven(unsigned Credit);
  Error confirmLeader();

  SearchContext &Context;
  Goal Aim;
  Verdict::Kind Wanted;
  bool StopsEarly;
  /// With scores that add up to 1.
  std::vector<Suspect> Suspects;
  size_t Widened = 0;
  unsigned Round = 0;

  std::set<const Attempt *> Known;
  Attempts Seeds, Pool, Undecided, Unwoven, Presumed;
  /// Rounds whose verdicts are those of an earlier run, and led to no fix.
  std::deque<Attempts> Recalled;
  /// No candidate that failed in an excerpt has mended the whole test.
  bool TrustsExcerpt = true;
  /// How often an attempt has been retried with a larger budget.
  std::map<const Attempt *, unsigned> Retries;
  /// Lines where some candidate or forced condition mended a test.
  std::set<std::pair<StringRef, unsigned>> Responsive;
  unsigned RebuildCredit = 0;
  /// What is left to add to it once there is a fix.
  unsigned ClosingCredit = 192;
  /// The weight of the best confirmed survivor.
  double Best = 0;
};

} // namespace repair
