// In what lots the patches of a batch are screened, the likeliest first.
#pragma once

#include "validate/Validator.h"
#include "validate/execute/Tasks.h"

namespace repair::schemata {

/// Some of the patches may be left without a verdict.
inline bool mayEndEarly(const TestGoal &Goal) {
  return Goal.WantedAfter || Goal.MaxLongRuns != SIZE_MAX;
}

/// Where the waves of candidates end. Survivors run longest, so a good one
/// early saves much, and most of all where a script has to judge.
std::vector<size_t> waveEnds(const Testbed &Env, const TestGoal &Goal);

/// Each candidate that has passed its first runs costs a long one. The first
/// part has a few of them, and each next one more.
std::vector<RankRange> splitByLongRuns(const PendingPatches &Placed,
                                       RankRange Ranks);

/// The rank from which no verdict is needed, given those that have passed.
size_t wantedRanks(const PendingPatches &Judged, const TestGoal &Goal);

} // namespace repair::schemata
