#include "rank/Grounds.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

CandidateRecord survivorAt(unsigned Offset, double Prior,
                           uint64_t Behaviour = 0) {
  return {{.Change = {{"a.c", Offset}}, .Prior = Prior},
          0.5,
          {.Result = Verdict::Passes, .Behaviour = Behaviour}};
}

TEST(Rank, GroupsSurvivorsThatAreKnownToBehaveAlike) {
  CandidateRecord Low = survivorAt(0, 0.01, 7), High = survivorAt(1, 0.1, 7),
                  Second = survivorAt(3, 0.05), First = survivorAt(2, 0.05);
  const auto Ranked = rankSurvivors({&Low, &Second, &High, &First});
  ASSERT_EQ(Ranked.size(), 3U);
  EXPECT_THAT(Ranked[0].Members, testing::ElementsAre(&High, &Low));
  EXPECT_EQ(&Ranked[1].best(), &First);
  EXPECT_EQ(&Ranked[2].best(), &Second);
}

TEST(Rank, ADeletionIsHighOnlyIfItAgreesWithTheBase) {
  const auto ConfidenceWith = [](Factors Basis) {
    Basis["prior"] = 0.3;
    Fix Found{.Complete = true, .Score = 1, .Basis = std::move(Basis)};
    assessConfidence(Found, {.Counts = {.Passed = 1, .SurvivorScores = 1}});
    return Found.Sure;
  };
  EXPECT_EQ(ConfidenceWith({}), Confidence::High);
  EXPECT_EQ(ConfidenceWith({{"deletes", 0.5}}), Confidence::Medium);
  EXPECT_EQ(ConfidenceWith({{"deletes", 0.5}, {"like-base", 1.2}}),
            Confidence::High);
}

TEST(Rank, TheValuesOfTheFailingRunCanCorroborateAFix) {
  const Suspect AtBoundary{.Where = {"a.c", 3}, .Basis = {{"boundary", 3}}};
  const auto IsCorroborated = [&](Footprint Acts, unsigned Line = 3) {
    CandidateRecord Survivor = survivorAt(0, 0.1);
    Survivor.Where = {"a.c", Line, 7};
    Survivor.Validation.Acts = Acts;
    return groundsOf(Survivor, AtBoundary).contains("corroborated");
  };
  EXPECT_TRUE(IsCorroborated({.Visits = 5, .Departures = 1}));
  EXPECT_FALSE(IsCorroborated({.Visits = 5, .Departures = 1}, 4));
  EXPECT_FALSE(IsCorroborated({.Visits = 5, .Departures = 2, .InPassing = 1}));
  EXPECT_FALSE(IsCorroborated({.Visits = 5, .Departures = 5}));
}

TEST(Rank, AConditionThatNoLongerVariesCountsAsConstant) {
  CandidateRecord Frozen = survivorAt(0, 0.1), Varying = Frozen;
  Frozen.Validation.Acts = {.Visits = 500, .Departures = 9, .Held = 500};
  Varying.Validation.Acts = {
      .Visits = 500, .Departures = 9, .Held = 499, .Failed = 1};
  EXPECT_LT(weightOf(Frozen), weightOf(Varying));
  EXPECT_THAT(doubtsAbout(Frozen.Validation.Acts),
              testing::ElementsAre(testing::HasSubstr("is true each time")));
  EXPECT_THAT(doubtsAbout(Varying.Validation.Acts), testing::IsEmpty());
}

TEST(Rank, AnAlternativeIsLessLikelyByItsScore) {
  Report Summary{
      .Counts = {.Passed = 2, .Behaviours = 2, .SurvivorScores = 0.11}};
  for (const double Score : {0.1, 0.01})
    Summary.Fixes.push_back(
        {.Complete = true, .Score = Score, .Basis = {{"prior", Score}}});
  for (Fix &Found : Summary.Fixes)
    assessConfidence(Found, Summary);
  EXPECT_NEAR(Summary.Fixes[1].Probability.value_or(1) * 10,
              Summary.Fixes[0].Probability.value_or(0), 1e-9);
}

TEST(Rank, EachSignOfOverfittingLowersAScore) {
  const CandidateRecord Clean = survivorAt(0, 0.1);
  // The search stops early on the strength of this.
  EXPECT_LE(weightOf(Clean), Clean.priorScore());
  for (const OverfittingSignals &Signals :
       {OverfittingSignals{.Inputs = 10, .Changed = 3},
        OverfittingSignals{.Warns = true},
        OverfittingSignals{.Overturned = 1}}) {
    CandidateRecord Doubtful = Clean;
    Doubtful.Overfitting = Signals;
    EXPECT_LT(weightOf(Doubtful), weightOf(Clean));
  }
}

} // namespace
} // namespace repair::test
