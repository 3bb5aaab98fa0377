// What the values that a survivor gave in the tests say for and against it.
#pragma once

#include "rank/Rank.h"

namespace repair {

/// The size of a ground that merely holds, whose power in `Weights.yaml` then
/// gives its factor.
inline constexpr double GroundThatHolds = 10;

/// It changes the outcome of a condition more than once, after which that goes
/// one way however often the tests come there.
bool freezesCondition(const Footprint &Acts);

/// For `Fix::Grounds`.
Factors groundsOf(const CandidateRecord &Survivor, ArrayRef<Suspect> Suspects);

/// What its reader should know of that, a line each.
std::vector<std::string> doubtsAbout(const Footprint &Acts);

} // namespace repair
