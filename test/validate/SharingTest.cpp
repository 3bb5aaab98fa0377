#include "validate/execute/Sharing.h"
#include "harness/Results.h"
#include <gmock/gmock.h>
#include <numeric>
#include <random>

namespace repair::test {
namespace {

using namespace woven;

/// Stands in for a test that visits a hole a few times. An arm's values are the
/// bits of its number, and the test passes on one sequence of them.
TrialResult visitHole(const Trial &What, unsigned Visits, unsigned Right) {
  const unsigned Mask = (1U << Visits) - 1, Leader = What.On.front().Arm & Mask;
  TrialResult Ran{{Leader == Right ? Outcome::Passed : Outcome::Failed},
                  {.InHole = switches::Idle}};
  for (unsigned Arm : What.Followers) {
    const unsigned Differs = (Arm & Mask) ^ Leader;
    Ran.Parted.push_back(Differs ? 2 + llvm::countr_zero(Differs) : 0);
  }
  return Ran;
}

TEST(Sharing, RunsOnceForEachBehaviourAndAgreesWithRunningAll) {
  std::mt19937 Random(7);
  for (int Round = 0; Round < 50; ++Round) {
    const unsigned Visits = 1 + Random() % 5, Right = Random() % (1U << Visits);
    std::vector<WovenPatch> Patches;
    std::set<unsigned> Behaviours;
    for (int Count = 0; Count < 60; ++Count) {
      const unsigned Arm = 1 + Random() % 500;
      Patches.push_back({{{0, Arm}}, 1});
      Behaviours.insert(Arm % (1U << Visits));
    }
    std::vector<size_t> All(Patches.size());
    std::iota(All.begin(), All.end(), 0);
    size_t Runs = 0;
    const auto Seen = must(observe(Patches, All, {}, [&](const Trial &What) {
      ++Runs;
      return visitHole(What, Visits, Right);
    }));
    ASSERT_EQ(Runs, Behaviours.size());
    for (size_t Index : All)
      ASSERT_EQ(Seen.at(Index).Result == Observation::Passed,
                Patches[Index].Switches.front().Arm % (1U << Visits) == Right);
  }
}

TEST(Sharing, DoesNotBlameTheLeaderForAFollowerThatEndsTheRun) {
  const std::vector<WovenPatch> Patches = {
      {{{0, 1}}, 1}, {{{0, 2}}, 1}, {{{0, 3}}, 1}};
  const auto Seen = must(observe(Patches, {0, 1, 2}, {}, [](const Trial &What) {
    const auto Thrower = llvm::find(What.Followers, 2U);
    TrialResult Ran{{Outcome::Crashed}, {.InHole = switches::Leading}};
    Ran.Parted.resize(What.Followers.size());
    if (Thrower != What.Followers.end())
      Ran.Seen.InHole = Thrower - What.Followers.begin();
    else if (What.On.front().Arm != 2)
      Ran = {{Outcome::Passed}, {.InHole = switches::Idle}, Ran.Parted};
    return Ran;
  }));
  EXPECT_EQ(Seen.at(0).Result, Observation::Passed);
  EXPECT_EQ(Seen.at(1).Result, Observation::Failed);
  EXPECT_EQ(Seen.at(2).Result, Observation::Passed);
}

} // namespace
} // namespace repair::test
