// Fixes of several edits, and evolution.
#include "core/Counter.h"
#include "harness/Results.h"
#include "search/FakeProject.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(MultiEdit, FixesIndependentBugsAndSaysWhatEachEditDoes) {
  FakeProject Project("a1\nb1\nc1\nd1\n", {{"a2"}, {"c2"}, {"b1"}, {"d2"}});
  Project.proposeReplacing({{"1", "3"}, {"1", "2"}});
  EXPECT_EQ(must(Project.repair()), "a2\nb1\nc2\nd2\n");
  EXPECT_THAT(Project.Best.Notes,
              Contains("a.c:3: 1 to 2; on its own this fixes t1"));
}

TEST(MultiEdit, GivesAPartialFixWhereATestCannotBeFixed) {
  FakeProject Project("a1\nb1\n", {{"a9"}, {"b2"}});
  Project.proposeReplacing({{"1", "2"}});
  EXPECT_EQ(must(Project.repair()), "a1\nb2\n");
  EXPECT_EQ(Project.Best.Validation.Result, Verdict::Partial);
}

TEST(MultiEdit, FollowsATestThroughSeveralFaults) {
  FakeProject Project("a1\nb1\nc1\nd1\n", {{"d2", "a2", "c2"}});
  Project.proposeReplacing({{"1", "2"}});
  EXPECT_EQ(must(Project.repair()), "a2\nb1\nc2\nd2\n");
  EXPECT_GT(counterValue("multi.progressing-edits"), 0U);
}

TEST(MultiEdit, PairsEditsThatDoNothingAlone) {
  FakeProject Project("a1\nb1\nc1\n", {{"b2\nc3"}});
  Project.proposeReplacing({{"1", "2"}, {"1", "3"}});
  EXPECT_EQ(must(Project.repair()), "a1\nb2\nc3\n");
  EXPECT_GT(counterValue("multi.pairs"), 0U);
}

TEST(MultiEdit, SharesItsVerdictsWithTheSearchForOneEdit) {
  std::string Text;
  std::vector<std::pair<std::string, std::string>> Rules;
  for (unsigned Number = 0; Number < 140; ++Number) {
    Text += "a1\n";
    Rules.emplace_back("1", format("<{0}>", Number));
  }
  FakeProject Project(Text, {{"never"}});
  Project.proposeReplacing(Rules);
  EXPECT_EQ(must(Project.repair()), "");
  EXPECT_GT(counterValue("single.recalled"), 0U);
  EXPECT_EQ(llvm::count_if(Project.Judged,
                           [](const auto &Entry) { return Entry.second > 1; }),
            0);
}

TEST(MultiEdit, IsLeftOutOfASearchByPatterns) {
  FakeProject Project("a1\nb1\nc1\n", {{"b2\nc3"}});
  Project.proposeReplacing({{"1", "2"}, {"1", "3"}});
  Project.Opts.Strategy = Search::Patterns;
  EXPECT_EQ(must(Project.repair()), "");
}

/// A function for each name, on a line each, with a loop from `Start`.
std::string sumsOf(StringRef Names, int Start) {
  std::string Text;
  for (const char Name : Names)
    Text +=
        format("int {0}(int *v) {{ for (i = {1}; i < n; i++) s += v[i]; }\n",
               Name, Start);
  return Text;
}

void useSiblings(FakeProject &Project) {
  Project.Factories = must(registeredCandidateSources());
  Project.Request.Patterns = {"siblings"};
  Project.proposeReplacing({{"1", "0"}});
}

TEST(Siblings, FixATestThatNeedsThemAll) {
  FakeProject Project(sumsOf("abcd", 1), {{sumsOf("abcd", 0)}});
  useSiblings(Project);
  EXPECT_EQ(must(Project.repair()), sumsOf("abcd", 0));
}

TEST(Siblings, FixTheTestsOfManyCopiesInFewSteps) {
  std::vector<std::vector<std::string>> Tests;
  for (StringRef Name : {"a", "b", "c", "d", "e", "f"})
    Tests.push_back({sumsOf(Name, 0)});
  FakeProject Project(sumsOf("abcdef", 1), Tests);
  useSiblings(Project);
  EXPECT_EQ(must(Project.repair()), sumsOf("abcdef", 0));
  EXPECT_LE(counterValue("multi.partial-fixes"), 2U);
}

TEST(Siblings, AreOnlyWhereTheEditsVariablesAre) {
  const auto SiblingsIn = [](StringRef Parameters) {
    FakeSpace Space(format("void a(int *v, List *l) {{\n  use(v[1], 2);\n}\n"
                           "void b({0}) {{\n  use(v[1], 2);\n}\n",
                           Parameters));
    Space.Factories = must(registeredCandidateSources());
    Space.Request.Patterns = {"siblings"};
    const unsigned Offset = must(Space.Files.get("a.c"))->Text.find('2');
    return Space.candidateSources()
        .proposeSiblings({.Change = {{"a.c", Offset, 1, "l->size"}},
                          .Where = {"a.c", 2},
                          .Prior = 1},
                         {"a.c"}, [](const Location &) { return true; })
        .size();
  };
  EXPECT_EQ(SiblingsIn("int *v, const List *l"), 1U);
  EXPECT_EQ(SiblingsIn("int *v"), 0U);
  EXPECT_EQ(SiblingsIn("int *v, long l"), 0U);
}

TEST(Siblings, JoinAFixUnlessOneBreaksATest) {
  FakeProject Untested(sumsOf("abc", 1), {{sumsOf("a", 0)}});
  useSiblings(Untested);
  EXPECT_EQ(must(Untested.repair()), sumsOf("abc", 0));
  EXPECT_THAT(Untested.Best.Notes, Contains(HasSubstr("also fixed at a.c:3")));

  FakeProject Meant(sumsOf("abc", 1), {{sumsOf("a", 0)}, {sumsOf("b", 1)}});
  useSiblings(Meant);
  EXPECT_EQ(must(Meant.repair()), sumsOf("a", 0) + sumsOf("bc", 1));
}

TEST(Evolution, GeneticImprovementFixesFourOperatorsFromNineSeedsInTen) {
  const auto Calculator = [](StringRef Signs) {
    return format("void f() {{\n  a = x {0} y;\n  b = x {1} y;\n"
                  "  c = x {2} y;\n  d = x {3} y;\n}\n",
                  Signs[0], Signs[1], Signs[2], Signs[3]);
  };
  int Fixed = 0;
  for (uint64_t Seed = 1; Seed <= 10; ++Seed) {
    FakeProject Project(
        Calculator("-*+%"),
        {{"a = x + y"}, {"b = x - y"}, {"c = x * y"}, {"d = x / y"}});
    Project.Opts.Strategy = Search::Gi;
    Project.Opts.Seed = Seed;
    Fixed += must(Project.repair()) == Calculator("+-*/");
  }
  EXPECT_GE(Fixed, 9);
}

TEST(Evolution, GenProgCombinesEditsAndDropsThoseThatAreNotNeeded) {
  FakeProject Project("a1\nb1\nc1\nd1\ne1\n", {{"a2"}, {"c3"}, {"e2"}, {"b1"}});
  Project.proposeReplacing({{"1", "2"}, {"1", "3"}});
  Project.Opts.Strategy = Search::GenProg;
  EXPECT_EQ(must(Project.repair()), "a2\nb1\nc3\nd1\ne2\n");
  EXPECT_GT(counterValue("evolution.generations"), 1U);
}

} // namespace
} // namespace repair::test
