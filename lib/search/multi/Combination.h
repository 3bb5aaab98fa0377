// Patches that are made of several edits, each a candidate in its own right.
#pragma once

#include "search/Strategy.h"

namespace repair {

struct Part {
  Part(Candidate What, double Suspicion);
  explicit Part(const Attempt &From) : Part(From.What, From.Suspicion) {}

  Candidate What;
  double Suspicion;
  /// As it would rank if it passed alone.
  double Weight;
  /// Parts that mend one mistake in different places share this.
  std::string Mistake;

  bool operator==(const Part &Other) const {
    return What.Change == Other.What.Change;
  }
};

using Parts = std::vector<Part>;

struct Combination {
  Parts Edits;
  /// `Mends` is sorted.
  Verdict Out;
};

using Combinations = std::vector<Combination>;

/// Nothing if two overlap. An `#include` that several need is added once.
std::optional<Patch> patchOf(ArrayRef<Part> Edits);

/// How likely it is that all are right, relative to other combinations.
double jointWeight(ArrayRef<Part> Edits);

/// `Base` and then `Top`, without the parts of `Base` that are in its way.
Parts stacked(ArrayRef<Part> Base, const Part &Top);

/// Screens combinations without entering them in the ledger. One that is empty,
/// overlaps itself or may not be edited fails.
Expected<std::vector<Verdict>> probeAll(SearchContext &Context,
                                        ArrayRef<Parts> All, const Goal &Aim);

/// Finds every failing test that each mends, beyond those that it is known to.
/// Those that mend at least `Least` then meet the passing tests, and are
/// returned: the ones that break none first, then by how many they mend, then
/// by weight.
Expected<Combinations> assess(SearchContext &Context, Combinations All,
                              size_t Least);

/// The budget for the few combinations that have earned a closer look. With a
/// fault mended a test runs on, well past where it used to stop.
constexpr unsigned AmpleBudget = 16;

} // namespace repair
