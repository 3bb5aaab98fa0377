// Patches that are made of several edits, each a candidate in its own right.
#pragma once

#include "search/Strategy.h"

namespace repair {

struct PatchPart : Candidate {
  PatchPart(Candidate Proposed, double Suspicion);
  explicit PatchPart(const CandidateRecord &From)
      : PatchPart(From, From.Suspicion) {}

  double Suspicion;
  /// As it would rank if it passed alone.
  double Weight;
  /// Parts that fix one mistake in different places share this.
  std::string Mistake;

  bool operator==(const PatchPart &Other) const {
    return Change == Other.Change;
  }
};

using PatchParts = std::vector<PatchPart>;

struct Combination {
  PatchParts Edits;
  /// `Fixed` is sorted.
  Verdict Validation;
};

using Combinations = std::vector<Combination>;

/// Nothing if two overlap. An `#include` that several need is added once.
std::optional<Patch> patchOf(ArrayRef<PatchPart> Edits);

/// How likely it is that all are right, relative to other combinations.
double jointWeight(ArrayRef<PatchPart> Edits);

/// `Base` and then `Top`, without the parts of `Base` that are in its way.
PatchParts stacked(ArrayRef<PatchPart> Base, const PatchPart &Top);

/// Screens combinations without entering them in the store. One that is empty,
/// overlaps itself or may not be edited fails.
Expected<std::vector<Verdict>> probeAll(SearchContext &Context,
                                        ArrayRef<PatchParts> All,
                                        const TestGoal &Goal);

/// Finds every failing test that each fixes, beyond those that it is known to.
/// Those that fix at least `Least` then meet the passing tests, and are
/// returned: the ones that break none first, then by how many they fix, then
/// by weight.
Expected<Combinations> assess(SearchContext &Context, Combinations All,
                              size_t Least);

/// The budget for the few combinations that have earned a closer look. With a
/// fault fixed a test runs on, well past where it used to stop.
constexpr unsigned AmpleBudget = 16;

} // namespace repair
