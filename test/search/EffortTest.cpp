// When a search ends by the work that it has done.
#include "core/Counter.h"
#include "harness/Results.h"
#include "search/FakeProject.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

/// It has 140 edits on each of 140 lines, and each build costs `Cost`.
class WideProject : public FakeProject {
public:
  static constexpr unsigned Width = 140;

  WideProject(std::vector<std::vector<std::string>> Tests, double Cost)
      : FakeProject(text(), std::move(Tests)), Cost(Cost) {
    std::vector<std::pair<std::string, std::string>> Rules;
    for (unsigned Number = 0; Number < Width; ++Number)
      Rules.emplace_back("x", format("<{0}>", Number));
    proposeReplacing(Rules);
  }

  double schemaCost(const Location &) const override { return Cost; }
  unsigned cleanBuildCost() const override { return CleanBuild; }

  unsigned CleanBuild = 0;

private:
  static std::string text() {
    std::string Text;
    for (unsigned Line = 1; Line <= Width; ++Line)
      Text += format("[{0}x\n", Line);
    return Text;
  }

  double Cost;
};

constexpr size_t Opening = 5'000;

size_t triedWithoutFix(double Cost, unsigned CleanBuild = 0) {
  WideProject Project({{"never"}}, Cost);
  Project.CleanBuild = CleanBuild;
  EXPECT_EQ(must(Project.repair()), "");
  return Project.Judged.size();
}

TEST(Effort, TheDearerARoundTheFewerCandidatesFollowTheOpening) {
  const size_t Cheap = triedWithoutFix(1), Dear = triedWithoutFix(200),
               Dearest = triedWithoutFix(20'000);
  EXPECT_GT(counterValue("search.out-of-effort"), 0U);
  EXPECT_GT(Cheap, 2 * Dear);
  EXPECT_GT(Dear, Dearest);
  EXPECT_THAT(Dearest, testing::AllOf(testing::Ge(Opening),
                                      testing::Le(Opening + 2 * Effort::Lot)));
}

TEST(Effort, ALargerProjectIsAllowedMore) {
  EXPECT_GT(triedWithoutFix(200, 8'000), 2 * triedWithoutFix(200));
}

TEST(Effort, AnEditThatFixesOneTestAndBreaksAnotherEarnsMore) {
  const auto TriedIfBreaking = [](const char *Wanted) {
    WideProject Project({{Wanted}, {"[1x"}}, 40);
    Project.Opts.Strategy = Search::Patterns;
    EXPECT_EQ(must(Project.repair()), "");
    return Project.Judged.size() - Opening;
  };
  EXPECT_GT(TriedIfBreaking("[1<0>"), 2 * TriedIfBreaking("never"));
}

TEST(Effort, HasNoSayInTheOpeningOrInAnExhaustiveSearch) {
  EXPECT_THAT(must(WideProject({{"[30<139>"}}, 20'000).repair()),
              testing::HasSubstr("[30<139>"));
  WideProject Late({{"[130<139>"}}, 20'000), Whole({{"[130<139>"}}, 20'000);
  EXPECT_EQ(must(Late.repair()), "");
  Whole.Opts.Exhaustive = true;
  Whole.Opts.Strategy = Search::Patterns;
  EXPECT_THAT(must(Whole.repair()), testing::HasSubstr("[130<139>"));
}

TEST(Effort, LittleOfItGoesToABetterFix) {
  // All candidates are nearly as likely, so any could lead.
  const auto TriedWithFix = [](double Cost) {
    WideProject Project({{"[7<3>"}}, Cost);
    Project.proposeWith([&](const Location &Line) {
      const unsigned Offset =
          must(Project.Files.get("a.c"))->Text.find(format("[{0}x", Line.Line));
      std::vector<Candidate> All;
      for (unsigned Number = 0; Number < 500; ++Number)
        All.push_back({.Change = {{"a.c", Offset, 1,
                                   format("[{0}<{1}>[", Line.Line, Number)}},
                       .Prior = 1e-3 * Line.Line / (1000 + Number)});
      return All;
    });
    EXPECT_THAT(must(Project.repair()), testing::HasSubstr("[7<3>"));
    return Project.Judged.size();
  };
  EXPECT_EQ(TriedWithFix(1), Opening);
  EXPECT_EQ(TriedWithFix(200), 1'000 + Effort::Lot);
}

TEST(Effort, EachPartialFixEarnsMore) {
  const std::vector<std::vector<std::string>> Tests = {
      {"[1<0>"}, {"[2<0>"}, {"[3<0>"}, {"[4<0>"}, {"[5<0>"}, {"[6<0>"}};
  WideProject Project(Tests, 100);
  must(Project.repair());
  EXPECT_EQ(Project.Best.Validation.Fixed.size(), Tests.size());
}

TEST(Effort, PaysForWholeLotsAndAtLeastOneLongRun) {
  Effort Work;
  Work.add(100, 1'000);
  EXPECT_EQ(Work.affordable(1'000'000), 1'000'000U);
  EXPECT_EQ(Work.longRuns(80, 20), 4U);
  Work.allow(60);
  EXPECT_EQ(Work.affordable(600), 600U);
  EXPECT_EQ(Work.affordable(601), 500U);
  EXPECT_EQ(Work.longRuns(80, 20), 3U);
  Work.add(70, 10);
  EXPECT_EQ(Work.affordable(1), 0U);
  EXPECT_EQ(Work.longRuns(80, 20), 1U);
}

TEST(Effort, CountsTheWholeRunsOfALongTest) {
  struct SlowSpace : FakeSpace {
    using FakeSpace::FakeSpace;
    unsigned runCost(TestId) const override { return 20; }
  };
  const SlowSpace Space("x\n");
  const auto After = [&](RunsMade Made) {
    return effortOf(Space, Patch{{"a.c", 0, 1, "y"}}, Verdict{Verdict::Fails},
                    {.Failing = {0}, .Made = &Made});
  };
  EXPECT_LT(After({.InSlice = true}), 1);
  EXPECT_NEAR(After({.LongRuns = 3, .InSlice = true}), 60, 1);
  EXPECT_GT(After({}), 5);
}

} // namespace
} // namespace repair::test
