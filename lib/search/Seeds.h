// Candidates that no suspect line has proposed, such as reverts.
#pragma once

#include "search/multi/Combination.h"

namespace repair {

/// A change can break a test from a line that no coverage shows.
inline constexpr double UnseenSuspicion = 1e-4;

/// Gives such a candidate the suspicion of the best line that it touches.
class SuspicionByLine {
public:
  explicit SuspicionByLine(const SearchContext &Context);

  /// Nothing if it touches none of the lines that `--at` names.
  std::optional<PatchPart> partFor(const Candidate &Proposed) const;

private:
  const SearchContext &Context;
  /// They add up to 1.
  std::map<Location, double> Suspicion;
};

/// The best that each source proposes for the failure as a whole.
Expected<PatchParts> proposeSeeds(SearchContext &Context, bool Costly = false);

} // namespace repair
