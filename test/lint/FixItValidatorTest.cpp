#include "lint/FixItValidator.h"

#include "harness/Results.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using testing::ElementsAre;

/// An edit's text says what it does; "left" and "right" break a test together.
struct Scripted : Validator {
  Expected<std::vector<Verdict>>
  judge(ArrayRef<Patch> Patches, const TestGoal &, const Deadline &) override {
    Judged.push_back(Patches.front());
    auto Has = [&](StringRef Text) {
      return llvm::any_of(Patches.front(),
                          [&](const Edit &Edit) { return Edit.Text == Text; });
    };
    if (Has("typo"))
      return std::vector{
          Verdict{.Result = Verdict::DoesNotBuild,
                  .Diagnostics = "a.c:1:1: error: no such name\n  typo\n"}};
    if (Has("wrong") || (Has("left") && Has("right")))
      return std::vector{Verdict{.Result = Verdict::Fails, .Broken = {0}}};
    return std::vector{Verdict{.Result = Verdict::Passes}};
  }

  std::vector<Fix> vet(ArrayRef<std::pair<unsigned, std::string>> Edits,
                       const Deadline &Until = {}) {
    std::vector<Fix> Findings;
    for (const auto &[Offset, Text] : Edits)
      Findings.push_back({.Change = {{"a.c", Offset, 1, Text}}});
    Progress Silent;
    must(validateFixIts(
        Findings,
        {*this,
         {0},
         [](ArrayRef<TestId>) { return std::vector<std::string>{"sum"}; }},
        Until, Silent));
    return Findings;
  }

  std::vector<Patch> Judged;
};

TEST(Vetting, OneBuildDoesForSoundFixIts) {
  Scripted Tests;
  for (const Fix &Finding : Tests.vet({{0, "a"}, {2, "b"}, {4, "c"}}))
    EXPECT_TRUE(Finding.Validated);
  EXPECT_EQ(Tests.Judged.size(), 1U);
}

TEST(Vetting, SaysWhyAFixItIsWithheld) {
  const std::vector<Fix> Found =
      Scripted().vet({{0, "typo"}, {2, "b"}, {4, "wrong"}});
  EXPECT_THAT(Found[0].Notes,
              ElementsAre("fix-it withheld: it does not build: no such name"));
  EXPECT_TRUE(Found[1].Validated);
  EXPECT_THAT(Found[2].Notes, ElementsAre("fix-it withheld: it breaks sum"));
  EXPECT_TRUE(Found[0].Change.empty() && Found[2].Change.empty());
}

TEST(Vetting, OffersNothingUntestedWhenTimeIsUp) {
  const std::vector<Fix> Found =
      Scripted().vet({{0, "a"}}, Deadline().within(Seconds(0)));
  EXPECT_TRUE(Found[0].Change.empty());
  EXPECT_FALSE(Found[0].Validated);
}

TEST(Vetting, WhatFixWouldApplyWasTestedAsAWhole) {
  const std::string Texts[] = {"a", "b", "c", "left", "right", "wrong"};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 300; ++Round) {
    std::vector<std::pair<unsigned, std::string>> Edits = {{20, "a"}};
    for (size_t Count = Random() % 8; Count > 0; --Count)
      Edits.emplace_back(Random() % 6 * 2, Texts[Random() % std::size(Texts)]);
    Scripted Tests;
    Patch Applied;
    for (const Fix &Finding : Tests.vet(Edits))
      Applied = combine(Applied, Finding.Change).value_or(Applied);
    EXPECT_THAT(Tests.Judged, testing::Contains(Applied));
    EXPECT_TRUE(
        must(Tests.judge(ArrayRef<Patch>(Applied), {}, {})).front().survives());
  }
}

} // namespace
} // namespace repair::test
