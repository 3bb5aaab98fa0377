#include "search/single/SingleEdits.h"
#include "core/Counter.h"
#include "driver/Conclude.h"
#include "harness/Results.h"
#include "search/FakeProject.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

/// Lines of falling suspicion, each with candidates of falling prior. A
/// candidate's text is "LINE.INDEX".
class GradedSpace : public FakeSpace {
public:
  static constexpr unsigned LineCount = 200, PerLine = 100, CostlyLine = 5;

  explicit GradedSpace(unsigned Lines = LineCount)
      : FakeSpace(std::string(Lines, '\n')) {
    proposeWith([](const Location &Where) {
      std::vector<Candidate> All;
      for (unsigned Index = 1; Index <= PerLine; ++Index)
        All.push_back({.Change = {{"a.c", Where.Line - 1, 0,
                                   format("{0}.{1}", Where.Line, Index)}},
                       .Prior = 0.1 / Index});
      return All;
    });
  }

  double schemaCost(const Location &Line) const override {
    return HasCostlyLine && Line.Line == CostlyLine ? 8000 : 0.8;
  }

  bool HasCostlyLine = true;
};

class RuledValidator : public Validator {
public:
  using Rule = std::function<Verdict::Kind(StringRef Text, const TestGoal &)>;
  explicit RuledValidator(Rule Decide) : Decide(std::move(Decide)) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &) override {
    std::vector<Verdict> All;
    for (const Patch &Change : Patches) {
      All.push_back({Decide(Change.front().Text, Goal)});
      All.back().Rebuilt =
          Goal.MaxRebuilds > 0 && All.back().Result == Verdict::Undecided;
      if (All.back().survives())
        All.back().Fixed = Goal.Failing;
      else if (Goal.EveryTest)
        All.back().Broken = Goal.Passing;
    }
    return All;
  }

private:
  Rule Decide;
};

RuledValidator::Rule passing(std::set<std::string> Texts) {
  return [Texts = std::move(Texts)](StringRef Text, const TestGoal &) {
    return Texts.contains(Text.str()) ? Verdict::Passes : Verdict::Fails;
  };
}

struct Searched {
  std::vector<std::string> Confirmed;
  Stats Counts;
};

Searched searchWith(RuledValidator::Rule Screening, RuledValidator::Rule Plain,
                    const Options &Opts = {},
                    unsigned Lines = GradedSpace::LineCount) {
  GradedSpace Space(Lines);
  Space.HasCostlyLine = Lines == GradedSpace::LineCount;
  RuledValidator Fast(std::move(Screening)), Slow(std::move(Plain));
  Progress Quiet;
  CandidateStore Store(Fast, Slow, {{0}, {1}}, Quiet);
  SearchContext Context{Opts, Space, Store, Quiet, {}, {}, Space.suspects({})};
  SingleEdits Singles(Context);
  while (must(Singles.nextRound())) {
  }
  Searched Result{{}, Store.stats()};
  for (const CandidateRecord *Record : Store.with(Verdict::Passes))
    if (Record->Confirmed)
      Result.Confirmed.push_back(Record->Change.front().Text);
  return Result;
}

using testing::ElementsAre;
constexpr size_t Everything = GradedSpace::LineCount * GradedSpace::PerLine;

TEST(SingleEdits, ATestThatRefutesOneSurvivorIsPutToTheOthers) {
  const auto All = passing({"1.1", "1.2", "1.3", "2.3"}),
             Right = passing({"2.3"});
  std::vector<std::string> Built;
  const Searched Found = searchWith(
      [&](StringRef Text, const TestGoal &Goal) {
        return (Goal.Failing.empty() ? Right : All)(Text, Goal);
      },
      [&](StringRef Text, const TestGoal &Goal) {
        Built.push_back(Text.str());
        return Right(Text, Goal);
      });
  EXPECT_THAT(Found.Confirmed, ElementsAre("2.3"));
  EXPECT_THAT(Built, ElementsAre("1.1", "2.3"));
}

TEST(SingleEdits, RivalsOfAHarmfulEditAreAuditedBeforeTheyAreBuilt) {
  const auto All = passing({"1.1", "1.2", "1.3", "1.4"});
  std::vector<std::string> Built, Audited;
  RuledValidator Fast(All), Slow([&](StringRef Text, const TestGoal &Goal) {
    Built.push_back(Text.str());
    return All(Text, Goal);
  });
  GradedSpace Space;
  Progress Quiet;
  CandidateStore Store(Fast, Slow, {{0}, {1}}, Quiet);
  Store.auditWith([&](const CandidateRecords &Records, const Deadline &) {
    for (CandidateRecord *Record : Records) {
      Audited.push_back(Record->Change.front().Text);
      Record->Validation.Harm = Audited.back() == "1.4" ? "" : "it leaks";
    }
    return Error::success();
  });
  SearchContext Context{Space.Opts,        Space, Store, Quiet, {}, {},
                        Space.suspects({})};
  SingleEdits Singles(Context);
  must(Singles.nextRound());
  EXPECT_THAT(Audited, ElementsAre("1.1", "1.2", "1.3", "1.4"));
  EXPECT_THAT(Built, ElementsAre("1.1", "1.4"));
  ASSERT_EQ(Store.with(Verdict::Passes).size(), 1U);
  EXPECT_TRUE(Store.with(Verdict::Passes).front()->Confirmed);
}

TEST(SingleEdits, RivalsThatCouldNotBeTriedLessenAFixsShare) {
  const auto Right = passing({"9.1"});
  const double Alone = searchWith(Right, Right).Counts.SurvivorScores;
  const auto Unswitchable = [&](StringRef Text, const TestGoal &Goal) {
    return Text == "9.1" ? Right(Text, Goal) : Verdict::NeedsBuild;
  };
  EXPECT_GT(searchWith(Unswitchable, Right).Counts.SurvivorScores, 2 * Alone);
}

TEST(SingleEdits, StopsWhenAnUnlikelyFixHasLedForARound) {
  resetCounters();
  const auto Rule = passing({"20.15"});
  EXPECT_THAT(searchWith(Rule, Rule, {}, 2000).Confirmed, ElementsAre("20.15"));
  EXPECT_EQ(counterValue("single.rounds"), 2U);
}

TEST(SingleEdits, StopsOnceNothingCanOutrankItsFix) {
  const auto Rule = passing({"2.3", "190.90"});
  const Searched Quick = searchWith(Rule, Rule);
  EXPECT_THAT(Quick.Confirmed, ElementsAre("2.3"));
  EXPECT_LT(Quick.Counts.Candidates, Everything / 10);
  const Searched Whole = searchWith(Rule, Rule, {.Exhaustive = true});
  EXPECT_EQ(Whole.Counts.Candidates, Everything);
  EXPECT_EQ(Whole.Counts.Passed, 2U);
}

TEST(SingleEdits, WithoutAFixStopsWhereLittleIsLeft) {
  constexpr unsigned Lines = 800;
  const auto Rule = passing({"790.1"});
  const Searched Quick = searchWith(Rule, Rule, {}, Lines);
  EXPECT_THAT(Quick.Confirmed, testing::IsEmpty());
  EXPECT_THAT(Quick.Counts.Candidates,
              testing::AllOf(testing::Gt(10'000U), testing::Le(17'000U)));
  EXPECT_THAT(searchWith(Rule, Rule, {.Exhaustive = true}, Lines).Confirmed,
              ElementsAre("790.1"));
}

TEST(SingleEdits, TriesTheLikeliestEditsOfAllLinesThatAreNearlyTied) {
  const auto Rule = passing({"300.1"});
  for (const bool IsTied : {true, false}) {
    GradedSpace Space(800);
    Space.HasCostlyLine = false;
    std::vector<Suspect> Suspects = Space.suspects({});
    for (const auto [Rank, Line] : llvm::enumerate(Suspects))
      Line.Score = (IsTied || Rank == 0 ? 1 : 0.1) * (1 - Rank / 2000.0);
    RuledValidator Judge(Rule);
    Progress Quiet;
    const Options Opts;
    CandidateStore Store(Judge, Judge, {{0}, {1}}, Quiet);
    SearchContext Context{Opts, Space, Store, Quiet, {}, {}, Suspects};
    SingleEdits Singles(Context);
    Singles.coverPlateaus();
    must(Singles.nextRound());
    must(Singles.nextRound());
    EXPECT_EQ(Singles.hasFix(), IsTied);
  }
}

TEST(SingleEdits, TriesOnlyCloseCompetitorsInLaterRounds) {
  std::vector<std::string> Asked;
  const auto Logging = [&](StringRef Text, const TestGoal &Goal) {
    Asked.push_back(Text.str());
    return passing({"3.50"})(Text, Goal);
  };
  searchWith(Logging, passing({"3.50"}));
  EXPECT_THAT(Asked, testing::IsSupersetOf({"60.1", "60.4"}));
  EXPECT_THAT(Asked, testing::Not(testing::Contains("60.9")));
}

TEST(SingleEdits, GoesOnPastASurvivorThatAPlainBuildOverturns) {
  EXPECT_THAT(
      searchWith(passing({"1.1", "130.70"}), passing({"130.70"})).Confirmed,
      ElementsAre("130.70"));
}

TEST(SingleEdits, DoubtsALineWhereASurvivorWasOverturned) {
  std::vector<std::string> Built;
  const auto Logging = [&](StringRef Text, const TestGoal &Goal) {
    Built.push_back(Text.str());
    return passing({"4.1"})(Text, Goal);
  };
  searchWith(passing({"1.1", "1.2", "1.3", "4.1"}), Logging);
  EXPECT_THAT(Built, ElementsAre("1.1", "4.1"));
}

TEST(SingleEdits, PutsOffALineThatIsCostlyToBuildButComesToIt) {
  std::vector<std::string> Asked;
  const auto Logging = [&](StringRef Text, const TestGoal &Goal) {
    Asked.push_back(Text.str());
    return passing({"5.1"})(Text, Goal);
  };
  static_assert(GradedSpace::CostlyLine == 5);
  EXPECT_THAT(searchWith(Logging, passing({"5.1"})).Confirmed,
              ElementsAre("5.1"));
  EXPECT_LT(llvm::find(Asked, "20.9"), llvm::find(Asked, "5.1"));
}

TEST(SingleEdits, RetriesSlowCandidatesAndBuildsThoseOutsideSchemata) {
  for (Verdict::Kind AtFirst : {Verdict::Undecided, Verdict::NeedsBuild}) {
    auto Screening = [&](StringRef Text, const TestGoal &Goal) {
      const bool Enough = AtFirst == Verdict::Undecided ? Goal.Budget > 100
                                                        : Goal.MaxRebuilds > 0;
      return Text != "3.5" ? Verdict::Fails
             : Enough      ? Verdict::Passes
                           : AtFirst;
    };
    EXPECT_THAT(searchWith(Screening, passing({"3.5"})).Confirmed,
                ElementsAre("3.5"));
  }
}

TEST(SingleEdits, ALikelySlowFixDoesNotWaitForEveryHang) {
  const auto Screening = [](StringRef Text, const TestGoal &Goal) {
    return Text == "1.1" && Goal.Budget > 16 ? Verdict::Passes
                                             : Verdict::Undecided;
  };
  const Searched Result = searchWith(Screening, passing({"1.1"}));
  EXPECT_THAT(Result.Confirmed, ElementsAre("1.1"));
  EXPECT_LE(Result.Counts.Candidates, 1000U);
}

TEST(SingleEdits, SpendsLittleOnPlainBuildsOnceItHasAFix) {
  auto BuildsWith = [](const Options &Opts) {
    size_t Builds = 0;
    auto Screening = [&](StringRef Text, const TestGoal &Goal) {
      if (Text == "9.90")
        return Verdict::Passes;
      Builds += Goal.MaxRebuilds > 0;
      return Goal.MaxRebuilds > 0 ? Verdict::Fails : Verdict::NeedsBuild;
    };
    EXPECT_THAT(searchWith(Screening, passing({"9.90"}), Opts).Confirmed,
                ElementsAre("9.90"));
    return Builds;
  };
  EXPECT_THAT(BuildsWith({}), testing::AllOf(testing::Gt(0), testing::Lt(400)));
  EXPECT_EQ(BuildsWith({.Exhaustive = true}), Everything - 1);
}

TEST(SingleEdits, WaitsLessForAHangOnceItHasAFix) {
  auto LongestWaitWith = [](const std::string &Fix, Verdict::Kind AtFirst) {
    unsigned Longest = 0;
    auto Screening = [&](StringRef Text, const TestGoal &Goal) {
      if (Text != "1.1")
        return passing({Fix})(Text, Goal);
      Longest = std::max(Longest, Goal.Budget);
      return Goal.MaxRebuilds > 0 ? Verdict::Undecided : AtFirst;
    };
    searchWith(Screening, passing({Fix}));
    return Longest;
  };
  for (Verdict::Kind AtFirst : {Verdict::Undecided, Verdict::NeedsBuild}) {
    EXPECT_EQ(LongestWaitWith("2.3", AtFirst), 16U);
    EXPECT_EQ(LongestWaitWith("none", AtFirst), 256U);
  }
}

/// Every patch fails in the slice, but for one that hangs there at first.
class SliceValidator : public Validator {
public:
  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &) override {
    std::vector<Verdict> All;
    for (const Patch &Change : Patches) {
      const bool Hangs = Change.front().Text == "1.100" && Goal.Budget == 1;
      All.push_back({.Result = Hangs ? Verdict::Undecided : Verdict::Fails,
                     .FromSlice = Goal.MaySkipRuns && !Hangs});
      if (!Goal.MaySkipRuns)
        GotTheWhole.push_back(Change.front().Text);
    }
    return All;
  }

  std::vector<std::string> GotTheWhole;
};

/// An earlier run has seen each patch fail, and now one passes.
class OutdatedValidator : public Validator {
public:
  explicit OutdatedValidator(StringRef Fix) : Fix(Fix) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &) override {
    std::vector<Verdict> All;
    for (const Patch &Change : Patches)
      if (Goal.Memory == TestGoal::StoreAndReuse)
        All.push_back({.Result = Verdict::Fails, .Cached = true});
      else if (Change.front().Text == Fix)
        All.push_back({Verdict::Passes, Goal.Failing});
      else
        All.push_back({Verdict::Fails});
    return All;
  }

private:
  StringRef Fix;
};

TEST(SingleEdits, LetsNoStoredVerdictHideAFix) {
  for (StringRef Fix : {"1.1", "30.2", "140.90"}) {
    GradedSpace Space;
    OutdatedValidator Judge(Fix);
    Progress Quiet;
    const Options Opts;
    CandidateStore Store(Judge, Judge, {{0}, {1}}, Quiet);
    SearchContext Context{
        Opts, Space, Store, Quiet, {}, {}, Space.suspects({})};
    SingleEdits Singles(Context);
    while (must(Singles.nextRound())) {
    }
    EXPECT_TRUE(Singles.hasFix()) << Fix.str();
  }
}

TEST(SingleEdits, GivesFewerCandidatesTheWholeTestTheLongerItIs) {
  struct SlowSpace : GradedSpace {
    unsigned runCost(TestId) const override { return Cost; }
    unsigned Cost = 0;
  };
  const auto WholeRunsAt = [](unsigned Cost) {
    SlowSpace Space;
    Space.Cost = Cost;
    SliceValidator Judge;
    Progress Quiet;
    const Options Opts;
    CandidateStore Store(Judge, Judge, {{0}, {1}}, Quiet);
    SearchContext Context{
        Opts, Space, Store, Quiet, {}, {}, Space.suspects({})};
    SingleEdits Singles(Context);
    for (int Round = 0; Round < 3; ++Round)
      must(Singles.nextRound());
    // Its retry is in the slice too.
    EXPECT_THAT(Judge.GotTheWhole, testing::Not(testing::Contains("1.100")));
    return Judge.GotTheWhole.size();
  };
  EXPECT_EQ(WholeRunsAt(0), 80U);
  EXPECT_EQ(WholeRunsAt(7), 10U);
}

TEST(SingleEdits, ShardsDivideTheWork) {
  const auto Rule = passing({"1.1", "2.1", "77.9"});
  Stats Sum;
  for (unsigned Shard = 1; Shard <= 4; ++Shard) {
    const Stats Part =
        searchWith(Rule, Rule, {.Shard = Shard, .Shards = 4}).Counts;
    EXPECT_LT(Part.Candidates, Everything * 35 / 100);
    Sum.Candidates += Part.Candidates;
    Sum.Passed += Part.Passed;
  }
  EXPECT_EQ(Sum.Candidates, Everything);
  EXPECT_EQ(Sum.Passed, 3U);
}

Report shardWith(unsigned Shard, double Score) {
  return {.Failing = {"t"},
          .Fixes = {{.Change = {{"a.c", Shard}},
                     .Complete = true,
                     .Mends = {"t"},
                     .Score = Score,
                     .Basis = {{"prior", 0.05}}}},
          .Counts = {.Passed = 1, .SurvivorScores = Score},
          .Shard = Shard,
          .Shards = 2};
}

TEST(Merge, WeighsAFixAgainstTheSurvivorsOfAllShards) {
  const Report Clear =
      must(mergeShards({shardWith(1, 1e-5), shardWith(2, 0.3)}, {}));
  EXPECT_EQ(Clear.Result, Status::Fixed);
  EXPECT_EQ(Clear.Fixes.front().Score, 0.3);
  EXPECT_EQ(Clear.Fixes.front().Sure, Confidence::High);
  const Report Close = must(mergeShards({shardWith(1, 0.3), shardWith(2, 0.3)},
                                        {.MinConfidence = Confidence::High}));
  EXPECT_EQ(Close.Result, Status::Unfixed);
}

TEST(Merge, ShowsOneOfTheFixesThatBehaveAlike) {
  std::vector<Report> Parts = {shardWith(1, 0.01), shardWith(2, 0.05)};
  EXPECT_EQ(must(mergeShards(Parts, {})).Fixes.size(), 2U);
  for (Report &Summary : Parts) {
    Summary.Fixes.front().Behaviour = "1F";
    Summary.Fixes.front().Alike = 2;
  }
  const std::vector<Fix> Joined = must(mergeShards(Parts, {})).Fixes;
  ASSERT_EQ(Joined.size(), 1U);
  EXPECT_EQ(Joined.front().Score, 0.05);
  EXPECT_EQ(Joined.front().Alike, 5U);
}

TEST(Merge, DoubtsALoneSurvivorOfARareKind) {
  Report Rare = shardWith(1, 1e-5);
  Rare.Fixes.front().Basis["prior"] = 1e-4;
  const Fix Best =
      must(mergeShards({Rare, {.Failing = {"t"}, .Shard = 2, .Shards = 2}}, {}))
          .Fixes.front();
  EXPECT_EQ(Best.Sure, Confidence::Low);
  EXPECT_THAT(Best.Reason, testing::EndsWith("out of the patterns' reach"));
}

TEST(Merge, NamesWhatIsWrongWithTheShards) {
  EXPECT_THAT(errorOf(mergeShards({shardWith(1, 1)}, {})),
              testing::HasSubstr("--shard=2/2"));
  EXPECT_THAT(errorOf(mergeShards({shardWith(1, 1), shardWith(1, 1)}, {})),
              testing::HasSubstr("given twice"));
}

} // namespace
} // namespace repair::test
