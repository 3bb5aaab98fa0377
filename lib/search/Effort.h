// How much screening a search has done, and how much more it may do.
//
// The work is estimated from what was judged and how, in the unit of `Cost.h`.
// It is not timed, so that a search ends alike on any machine.
#pragma once

#include "search/SearchSpace.h"
#include "validate/Validator.h"
#include <limits>

namespace repair {

/// What one call of a validator has cost.
double effortOf(const SearchSpace &Space, ArrayRef<Patch> Patches,
                ArrayRef<Verdict> Verdicts, const TestGoal &Goal);

class Effort {
public:
  static constexpr double Unbounded = std::numeric_limits<double>::infinity();
  /// Fewer candidates do not pay for a build.
  static constexpr size_t Lot = 250;

  void add(double Work, size_t Patches) {
    Spent += Work;
    Judged += Patches;
  }
  double spent() const { return Spent; }

  /// From now on, in place of what was left.
  void allow(double Work) { Limit = Spent + Work; }
  double left() const { return std::max(Limit - Spent, 0.0); }

  /// All of them, or as many lots as the rest pays for at the mean cost so far.
  size_t affordable(size_t Patches) const;
  bool paysForRound() const;
  /// How many whole runs of a long test the credit and the rest both pay for;
  /// at least one.
  size_t longRuns(double Credit, unsigned RunCost) const;

private:
  double Spent = 0, Limit = Unbounded;
  size_t Judged = 0;
};

} // namespace repair
