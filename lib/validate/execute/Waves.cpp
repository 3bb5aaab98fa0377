#include "validate/execute/Waves.h"

namespace repair::schemata {

std::vector<size_t> waveEnds(const Testbed &Env, const TestGoal &Goal) {
  if (!mayEndEarly(Goal))
    return {SIZE_MAX};
  if (Goal.MaxLongRuns != SIZE_MAX)
    return {8, 32, 128, 512, 2048, SIZE_MAX};
  if (Env.Tests.tests()[Goal.Failing.front()].Direct)
    return {128, SIZE_MAX};
  return {8, 32, 128, SIZE_MAX};
}

std::vector<RankRange> splitByLongRuns(const PendingPatches &Placed,
                                       RankRange Ranks) {
  constexpr size_t Few = 4;
  std::vector<size_t> Open;
  for (const PendingPatch *Pending : Placed)
    if (Ranks.holds(*Pending) && Pending->Validation.Result == Verdict::Untried)
      Open.push_back(Pending->Rank);
  llvm::sort(Open);
  std::vector<RankRange> Parts;
  for (size_t Count = Few; Count < Open.size(); Count = 2 * Count + Few)
    Parts.push_back({std::exchange(Ranks.Begin, Open[Count]), Open[Count]});
  Parts.push_back(Ranks);
  return Parts;
}

size_t wantedRanks(const PendingPatches &Judged, const TestGoal &Goal) {
  size_t Wanted = SIZE_MAX;
  for (const PendingPatch *Pending : Judged)
    if (Goal.WantedAfter && Pending->Validation.Result == Verdict::Passes)
      Wanted = std::min(Wanted, Goal.WantedAfter(Pending->Rank));
  return Wanted;
}

} // namespace repair::schemata
