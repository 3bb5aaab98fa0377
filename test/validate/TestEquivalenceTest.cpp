#include "validate/execute/TestEquivalence.h"
#include "harness/Results.h"
#include <gmock/gmock.h>
#include <numeric>
#include <random>

namespace repair::test {
namespace {

using namespace schemata;

/// Stands in for a test that visits a compared expression a few times. A
/// variant's values are the bits of its number, and the test passes on one
/// sequence of them.
VariantResult visitSite(const VariantRun &Request, unsigned Visits,
                        unsigned Right) {
  const unsigned Mask = (1U << Visits) - 1,
                 Active = Request.On.front().Variant & Mask;
  VariantResult Ran{{Active == Right ? Outcome::Passed : Outcome::Failed},
                    {.Evaluating = control::Idle}};
  for (unsigned Variant : Request.Shadows) {
    const unsigned Differs = (Variant & Mask) ^ Active;
    Ran.Diverged.push_back(Differs ? 2 + llvm::countr_zero(Differs) : 0);
  }
  return Ran;
}

TEST(TestEquivalence, RunsOnceForEachBehaviourAndAgreesWithRunningAll) {
  std::mt19937 Random(7);
  for (int Round = 0; Round < 50; ++Round) {
    const unsigned Visits = 1 + Random() % 5, Right = Random() % (1U << Visits);
    std::vector<SchemaPatch> Patches;
    std::set<unsigned> Behaviours;
    for (int Count = 0; Count < 60; ++Count) {
      const unsigned Variant = 1 + Random() % 500;
      Patches.push_back({{{0, Variant}}, 1});
      Behaviours.insert(Variant % (1U << Visits));
    }
    std::vector<size_t> All(Patches.size());
    std::iota(All.begin(), All.end(), 0);
    size_t Runs = 0;
    const auto Seen =
        must(runByEquivalence(Patches, All, {}, [&](const VariantRun &Request) {
          ++Runs;
          return visitSite(Request, Visits, Right);
        }));
    ASSERT_EQ(Runs, Behaviours.size());
    for (size_t Index : All)
      ASSERT_EQ(Seen.at(Index).Result == Observation::Passed,
                Patches[Index].Switches.front().Variant % (1U << Visits) ==
                    Right);
  }
}

TEST(TestEquivalence, DoesNotBlameTheActiveVariantForAShadowThatEndsTheRun) {
  const std::vector<SchemaPatch> Patches = {
      {{{0, 1}}, 1}, {{{0, 2}}, 1}, {{{0, 3}}, 1}};
  const auto Seen = must(
      runByEquivalence(Patches, {0, 1, 2}, {}, [](const VariantRun &Request) {
        const auto Thrower = llvm::find(Request.Shadows, 2U);
        VariantResult Ran{{Outcome::Crashed},
                          {.Evaluating = control::ActiveVariant}};
        Ran.Diverged.resize(Request.Shadows.size());
        if (Thrower != Request.Shadows.end())
          Ran.Seen.Evaluating = Thrower - Request.Shadows.begin();
        else if (Request.On.front().Variant != 2)
          Ran = {
              {Outcome::Passed}, {.Evaluating = control::Idle}, Ran.Diverged};
        return Ran;
      }));
  EXPECT_EQ(Seen.at(0).Result, Observation::Passed);
  EXPECT_EQ(Seen.at(1).Result, Observation::Failed);
  EXPECT_EQ(Seen.at(2).Result, Observation::Passed);
}

} // namespace
} // namespace repair::test
