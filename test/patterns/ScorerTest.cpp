#include "rank/Scorer.h"
#include "generate/Generator.h"
#include "harness/Folder.h"
#include "harness/Paths.h"
#include "rank/Ranker.h"
#include <cmath>
#include <gmock/gmock.h>

namespace repair::test {
namespace {

TEST(Scorer, GivesEachFactItsCurve) {
  const Scorer Model =
      must(Scorer::parse("a:\n  flag: 0.5\n  like: {base: 1, scale: 3, power: "
                         "2}\n  far: {scale: 2, half: 4}\n"));
  EXPECT_EQ(Model.factorOf("a.flag"), 0.5);
  EXPECT_EQ(Model.factorOf("a.like", 0.5), 1.75);
  EXPECT_EQ(Model.factorOf("a.far", 4), 1);
  EXPECT_EQ(Model.factorOf("a.unknown"), 1);
}

TEST(Scorer, NamesWhatIsWrongWithItsWeights) {
  using testing::HasSubstr;
  EXPECT_THAT(errorOf(Scorer::parse("a: {b: {slope: 1}}")),
              HasSubstr("'slope'"));
  EXPECT_THAT(errorOf(Scorer::parse("a: {b: 1, b: 2}")), HasSubstr("'a.b'"));
  EXPECT_THAT(errorOf(Scorer::parse("a: {b: much}")), HasSubstr("line 1"));
}

TEST(Scorer, HasNoWeightForAFactThatNothingStates) {
  const std::string Code = Folder().check(
      format("cd '{0}' && find fixpatterns lib -type f -exec cat {{} +",
             sourcePath("")));
  for (const std::string &Name : Scorer::builtIn().facts()) {
    const StringRef Fact = Name;
    // The other names are put together as they are needed.
    const auto [Section, Row] = Fact.split('.');
    const bool IsComposed = Section == "pattern" || Section == "odds";
    if (!Row.contains(" to "))
      EXPECT_TRUE(
          StringRef(Code).contains(format("\"{0}\"", Fact)) ||
          (IsComposed && StringRef(Code).contains(format("\"{0}\"", Row))))
          << Fact.str();
  }
}

TEST(Scorer, ACandidatesFactsGiveItsPrior) {
  const auto File =
      must(parseSnippet("int f(int *a, int n, char c) {\n  if (n > 3 && c == "
                        "'x')\n    return a[n];\n  return 0;\n}\n",
                        "input.c"));
  const auto All =
      generate(*File, 2,
               {.Patterns = must(selectPatterns("*")), .KeepFacts = true})
          .Candidates;
  ASSERT_GT(All.size(), 500U);
  Ranker::Query Trees(Ranker::builtIn());
  double Scale = 0, Sum = 0;
  for (const Candidate &Proposed : All) {
    double Prior = 1;
    for (const auto &[Name, Size] : Proposed.Stated) {
      Prior *= Scorer::builtIn().knows(Name) ? weigh(Name, Size) : 1;
      Trees.add(Name, Size);
    }
    Prior *= Trees.takeCorrection();
    Scale = Scale > 0 ? Scale : Proposed.Prior / Prior;
    ASSERT_NEAR(Scale * Prior / Proposed.Prior, 1, 1e-9) << Proposed.Message;
    Sum += Proposed.Prior;
  }
  EXPECT_NEAR(Sum, 1, 1e-9);
}

TEST(Ranker, AddsUpTheLeavesThatTheFactsLeadTo) {
  const Ranker Model = must(Ranker::parse(
      "# Two trees.\nadds.<<1.5?\t1\tfar<10\t2\t3\nfar<5\t0.25\t0.5\n"));
  Ranker::Query Trees(Model);
  const auto SumFor = [&](ArrayRef<StatedFact> Stated) {
    for (const auto &[Name, Size] : Stated)
      Trees.add(Name, Size);
    return std::log(Trees.takeCorrection());
  };
  EXPECT_DOUBLE_EQ(SumFor({{"adds.<"}, {"adds.<"}, {"far", 4}}), 2.25);
  EXPECT_DOUBLE_EQ(SumFor({{"adds.<", 2}, {"unknown"}}), 3.5);
  EXPECT_DOUBLE_EQ(SumFor({}), 1.5);
}

TEST(Ranker, NamesTheTreeThatIsMalformed) {
  for (const char *Trees : {"1\na<1\t2", "1\na<b\t1\t2", "1\n1\t2"})
    EXPECT_THAT(errorOf(Ranker::parse(Trees)), testing::HasSubstr("tree 2 "));
}

} // namespace
} // namespace repair::test
