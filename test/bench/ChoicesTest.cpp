#include "bench/Choices.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <gmock/gmock.h>
#include <random>

namespace repair::bench {
namespace {

/// Choices whose right option is drawn by "strong" to a power, whatever its
/// "noise".
std::vector<ChoiceSet> drawChoices(StringRef Group, double Power,
                                   size_t Count) {
  std::mt19937 Random(1);
  std::lognormal_distribution<double> Factor;
  std::vector<ChoiceSet> All(Count, {Group.str()});
  for (ChoiceSet &Choice : All) {
    std::vector<double> Chances;
    for (unsigned Option = 0; Option < 5; ++Option) {
      const double Strong = Factor(Random);
      Choice.Options.push_back(
          {{{"strong", Strong}, {"noise", Factor(Random)}}});
      Chances.push_back(std::pow(Strong, Power));
    }
    std::discrete_distribution<size_t> Pick(Chances.begin(), Chances.end());
    Choice.Options[Pick(Random)].Right = true;
  }
  return All;
}

TEST(Choices, FitFindsThePowersThatMadeThem) {
  const Powers Found = fitPowers(drawChoices("a", 2, 1000), 1);
  EXPECT_NEAR(Found.ByName.at("strong"), 2, 0.2);
  EXPECT_NEAR(Found.ByName.at("noise"), 0, 0.2);
}

TEST(Choices, AGroupIsScoredByTheOthersAlone) {
  std::vector<ChoiceSet> All = drawChoices("for", 2, 200);
  llvm::append_range(All, drawChoices("against", -2, 200));
  const std::vector<Powers> Unseen = fitWithoutOwnGroup(All, 1);
  EXPECT_LT(Unseen.front().ByName.at("strong"), -1);
  EXPECT_GT(Unseen.back().ByName.at("strong"), 1);
}

TEST(Choices, RankFollowsThePowersAndTiesKeepTheirOrder) {
  const ChoiceSet Choice{"", {{{{"x", 3}}}, {{{"x", 2}}, true}, {{{"x", 1}}}}};
  EXPECT_EQ(rankOfRight(Choice, {}), 2U);
  EXPECT_EQ(rankOfRight(Choice, {{{"x", 0}}}), 2U);
  EXPECT_EQ(
      rankOfRight({"", {Choice.Options[0], Choice.Options[1]}}, {{{"x", -1}}}),
      1U);
  EXPECT_EQ(rankOfRight({"", {Choice.Options[0]}}, {}), 0U);
}

} // namespace
} // namespace repair::bench
