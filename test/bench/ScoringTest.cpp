#include "bench/BenchCase.h"
#include "bench/Compare.h"
#include "bench/Summary.h"
#include "harness/Folder.h"
#include "llvm/Support/Regex.h"
#include <gmock/gmock.h>

namespace repair::bench {
namespace {

using test::errorOf;
using test::must;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Compare, OnlyTokensTellFixesApart) {
  SourceFiles Sources("/nowhere");
  Sources.add("a.c", "x = 1;\n");
  auto IdOf = [&](const char *Text) {
    return must(fixId({{"a.c", 4, 1, Text}}, Sources));
  };
  EXPECT_EQ(IdOf("a+b"), IdOf("a /* sum */ +\r\n b // it\n"));
  EXPECT_NE(IdOf("a+ +b"), IdOf("a++b"));
  EXPECT_NE(IdOf("\"a b\""), IdOf("\"a  b\""));
  EXPECT_NE(IdOf("R\"(\" //a)\""), IdOf("R\"(\" //b)\""));
}

TEST(Compare, AnInsertionBelongsToBothItsNeighbours) {
  SourceFiles Sources("/nowhere");
  Sources.add("a.c", "a;\nb;\nc;\n");
  EXPECT_THAT(must(changedLines({{"a.c", 3, 1, "x"}}, Sources)),
              ElementsAre(Location{"a.c", 2}));
  EXPECT_THAT(must(changedLines({{"a.c", 3, 0, "x;\n"}}, Sources)),
              ElementsAre(Location{"a.c", 1}, Location{"a.c", 2}));
}

TEST(Summary, KeepsTheWaysApartAndEveryCaseInTheDenominator) {
  const OfferedFix Wrong{.Confidence = "high",
                         .Patterns = {"p"},
                         .Complete = true,
                         .PassesHeldOut = false};
  const OfferedFix Same{.Confidence = "high",
                        .Patterns = {"p"},
                        .Complete = true,
                        .SameTokens = true};
  const OfferedFix Held{.Complete = true, .PassesHeldOut = true};
  const std::vector<CaseResult> Results = {
      {.Outcome = CaseOutcome::Plausible,
       .Failing = {"t"},
       .Fixes = {Same},
       .TrueLineRank = 1,
       .Candidates = 90,
       .Seconds = 1},
      {.Outcome = CaseOutcome::Plausible,
       .Failing = {"t"},
       .Fixes = {Wrong, Held},
       .TrueLineRank = 4,
       .Seconds = 2},
      {.Outcome = CaseOutcome::Overran, .Seconds = 6},
      {.Outcome = CaseOutcome::Error}};
  const std::string Table = summaryTable(Results, {"pattern"});
  for (const char *Row :
       {"plausible +2 .50%.", "the reference's tokens +1 .25%. +1 .25%.",
        "passes held-out tests +0 .0%. +1 .25%.",
        "any of these +1 .25%. +2 .50%.", "high +2 +1 .50%.",
        "true line in the top 3 +1 ", "true line in the top 10 +2 ",
        "\np +2 +2 +2 .100%. +1 .50%. +2 .100%.",
        "median 2.0 s; 90 candidates, 10 a second"})
    EXPECT_THAT(Table, ::testing::ContainsRegex(Row));
}

TEST(Stored, AResultReadsBackTheSame) {
  const test::Folder Project;
  const CaseResult Result{
      .Name = "a",
      .Outcome = CaseOutcome::Plausible,
      .Fixes = {{.Id = "1", .PassesHeldOut = false}, {.Id = "2"}},
      .Candidates = 7,
      .Seconds = 0.5};
  must(writeStored(Project.path("a.json"), toObject(Result)));
  EXPECT_EQ(storedText(toObject(
                must(readStoredAs<CaseResult>(Project.path("a.json"))))),
            Project.read("a.json"));
}

TEST(Stored, ACaseOfVersionOneIsRead) {
  const test::Folder Project;
  Project.write("a/case.json",
                R"({"version": 1, "source": "s", "setup": ["make"],
    "build": "b", "fault": "f.diff", "reference": "r.diff", "args": ["-j1"],
    "held_out": ["--cases=h"], "verify": true, "group": "g", "about": "text",
    "model_labelled_equivalent": ["0123456789ab"]})");
  const BenchCase Bug = must(readCases(Project.path())).front();
  EXPECT_EQ(Bug.Name, "a");
  EXPECT_EQ(Bug.path(Bug.Source), Project.path("a/s"));
  EXPECT_THAT(Bug.HeldOut, ElementsAre("--cases=h"));
  EXPECT_THAT(Bug.Equivalent, ElementsAre("0123456789ab"));
}

TEST(Stored, ABadCaseIsRefusedWithTheReason) {
  const test::Folder Project;
  const std::pair<const char *, const char *> Mistakes[] = {
      {"{", "not valid JSON"},
      {"[]", "expected an object with \"version\": 1"},
      {R"({"version": 2})", "needs a newer clang-repair-bench"},
      {R"({"version": 1, "heldout": []})", "unknown key 'heldout'"},
      {R"({"version": 1, "args": "-j1"})", "expected array at case.args"}};
  for (auto [Text, Message] : Mistakes) {
    Project.write("a/case.json", Text);
    EXPECT_THAT(errorOf(readCases(Project.path())), HasSubstr(Message));
  }
}

TEST(Replay, TellsTestsByTheirPaths) {
  const llvm::Regex IsTest(BenchOptions().TestFiles);
  for (const char *Path :
       {"test/a.c", "src/test_lib/a.cpp", "unittests/A.cpp", "a_test.cc",
        "xmltest.cpp", "lib/ParserTest.cpp", "spec/data.txt", "TestParser.cpp"})
    EXPECT_TRUE(IsTest.match(Path)) << Path;
  for (const char *Path :
       {"src/a.c", "latest/a.c", "src/inspect.c", "special.h", "attestation.c"})
    EXPECT_FALSE(IsTest.match(Path)) << Path;
}

} // namespace
} // namespace repair::bench
