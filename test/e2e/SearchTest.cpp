// Fixes of more than one edit, and how sure a fix is.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Reads two numbers and prints what `f` makes of them.
std::string callingF(StringRef Code) {
  return "#include <stdio.h>\n" + Code.str() + R"(// NOLINTBEGIN(repair-*)
int main(void) {
  int first = 0, second = 0;
  while (scanf("%d %d", &first, &second) == 2)
    printf("%d ", f(first, second));
}
// NOLINTEND(repair-*)
)";
}

constexpr StringRef Cases = "prog.c --cases=cases ";

TEST(Search, IndependentBugsAreConfirmedTogetherAndToldApart) {
  Scenario Project;
  Project.makeLibrary(
      "shop.c", "int fee(int), change(int, int);\n",
      FeeSource.str() +
          "int change(int paid, int due) {\n  return paid + due;\n}\n",
      {FeeChecks[0], FeeChecks[1], "change(9, 0) == 9",
       "change(9, 7) == 2 && change(20, 5) == 15"});
  EXPECT_EQ(
      Project.firstFix("--max-fixes=1 "
                       "--patterns=relational-operator,arithmetic-operator"),
      FeeFix.str() + "- return paid + due;\n+ return paid - due;\n");
  EXPECT_THAT(Project.Last.Out, AllOf(HasSubstr("with these 2 edits"),
                                      HasSubstr("on its own this fixes t1"),
                                      HasSubstr("on its own this fixes t3")));
}

TEST(Search, FindsAFaultThatATestMeetsOnlyOnceAnotherIsFixed) {
  Scenario Project;
  Project.write("src/tax.h", R"(static int tax(int price) {
  return price * 10;
}
static int gross(int price) { return price + tax(price); }
static int rounded(int price) { return gross(price) | 0; }
)");
  Project.makeLibrary("shop.c", "int bill(int);\n", R"(#include "tax.h"
int bill(int price) {
  if (price >= 0)
    return -1;
  return price < 10 ? price : rounded(price);
}
)",
                      {"bill(0) == 0 && bill(5) == 5 && bill(-3) == -1",
                       "bill(20) == 22 && bill(70) == 77"});
  EXPECT_THAT(
      Project.firstFix("--patterns=relational-operator,arithmetic-operator"),
      testing::AllOf(HasSubstr("+ if (price < 0)"),
                     HasSubstr("+ return price / 10;")));
}

TEST(Search, BuildsForOtherProgramsOnlyWhatFixesTheFirst) {
  Scenario Project;
  Project.makeLibrary(
      "none.c", "static " + FeeSource.str(), "int none;\n",
      {FeeChecks[0], FeeChecks[1], FeeChecks[1], FeeChecks[1], FeeChecks[1]});
  EXPECT_EQ(Project.firstFix("--patterns=relational-operator -v"), FeeFix);
  EXPECT_GT(Project.counter("schema.staged"), 0U);
}

TEST(Search, ASiblingThatNoTestReachesIsFixedAndNamed) {
  Scenario Project;
  const auto Summing = [](StringRef Name) {
    return format("int {0}(const int *prices, int count) {{\n  int total = 0;\n"
                  "  for (int i = 1; i < count; i++)\n    total += "
                  "prices[i];\n  return total;\n}\n",
                  Name);
  };
  Project.makeLibrary(
      "sums.c", "int net(const int *, int);\n",
      Summing("net") + Summing("gross"),
      {"net(0, 0) == 0",
       "net((int[]){3, 4, 9}, 3) == 16 && net((int[]){5, 1}, 2) == 6"});
  const std::string Once =
      "- for (int i = 1; i < count; i++)\n+ for (int i = 0; i < count; i++)\n";
  EXPECT_EQ(Project.firstFix("--max-fixes=1"), Once + Once);
  EXPECT_THAT(Project.Last.Out, HasSubstr("also fixed at src/sums.c:10"));
  EXPECT_THAT(Project.Last.Out, testing::Not(HasSubstr("high confidence")));
}

TEST(Search, ARowOfDeclarationsIsNoFamilyOfSiblings) {
  Scenario Project;
  Project.makeLibrary("size.c", "int size(void);\n", R"(int size(void) {
  unsigned char before = 0;
  unsigned char length = 0;
  unsigned char behind = 0;
  unsigned char spare = 0;
  before = behind = spare = 0;
  return length * 7 + before + behind + spare;
}
)",
                      {"size() == 7"});
  EXPECT_EQ(Project.firstFix("--patterns=replace-literal,siblings"),
            "- unsigned char length = 0;\n+ unsigned char length = 1;\n");
}

TEST(Search, TwoEditsThatOnlyHelpTogether) {
  Scenario Project;
  Project.makeProgram(callingF("int f(int width, int height) {\n  int sides = "
                               "width - height;\n  return sides / 2;\n}\n"),
                      {{"0 0", "0"}, {"3 4 10 7 21 5", "14 34 52"}});
  EXPECT_EQ(Project.firstFix(Cases.str() + "--patterns=arithmetic-operator"),
            "- int sides = width - height;\n- return sides / 2;\n"
            "+ int sides = width + height;\n+ return sides * 2;\n");
}

TEST(Search, RevertsOnlyThePartOfAChangeThatBroke) {
  Scenario Project;
  Project.makeProgram(callingF("int f(int days, int hours) {\n  int seconds = "
                               "days * 86400;\n  return seconds;\n}\n"),
                      {{"1 0 2 0", "86400 172800"}, {"0 2", "7200"}});
  Project.check("git init -q; git add .; git -c user.name=t -c "
                "user.email=t@localhost commit -qm days");
  Project.write(
      "prog.c",
      callingF("int f(int days, int hours) {\n  int seconds = days * 68403;\n"
               "  seconds += hours * 3600;\n  return seconds;\n}\n"));
  const std::string Revert =
      "- int seconds = days * 68403;\n+ int seconds = days * 86400;\n";
  EXPECT_EQ(Project.firstFix(Cases), Revert);
  EXPECT_THAT(Project.read("../report.json"),
              testing::ContainsRegex("\"undoes_change\": *true"));

  Project.check(
      "git -c user.name=t -c user.email=t@localhost commit -qam hours");
  EXPECT_EQ(Project.firstFix(Cases.str() + "--since=HEAD~"), Revert);
  // A shallow clone lacks the revision, which costs only the hint.
  Project.check("git clone -q --depth=1 \"file://$PWD\" ../shallow; rm -rf "
                ".git; mv ../shallow/.git .");
  Project.repair(Cases.str() + "--since=HEAD~ --patterns=revert-change", 3);
  EXPECT_THAT(Project.Last.Err, HasSubstr("shallow clone"));
}

TEST(Search, TriesTheFixItOfAFindingOnTheFailingPath) {
  Scenario Project;
  Project.makeProgram(callingF("int f(int sum, int count) {\n  double mean = "
                               "sum / count;\n  return mean * 100;\n}\n"),
                      {{"4 2", "200"}, {"1 4 3 2", "25 150"}});
  Project.repair(Cases);
  EXPECT_THAT(
      Project.Last.Out,
      testing::ContainsRegex("\nprog.c:3:[^\n]*repair-integer-division"));
}

/// It never ends on the last day of a leap year.
constexpr StringRef Calendar = R"(int isLeap(int year) {
  return year % 4 == 0; // NOLINT(repair-*)
}
int f(int year, int day) {
  while (day > 365) {
    if (isLeap(year)) {
      if (day > 366) {
        day -= 366;
        year += 1;
      }
    } else {
      day -= 365;
      year += 1;
    }
  }
  return year;
}
)";

TEST(Search, TriesClangTidysFixItsOnceThePatternsHaveFailed) {
  Scenario Project;
  Project.makeProgram(callingF(R"(#include <string.h>
int f(int a, int b) {
  char counts[4] = {1, 2, 3, 4};
  memset(counts, sizeof counts, 0);
  return counts[a] + b;
}
)"),
                      {{"1 5", "5"}, {"2 6", "6"}});
  // The project's own settings, which could name a plugin, are not read.
  Project.write(".clang-tidy", "ExtraArgs: ['-no-such-flag']\n");
  EXPECT_THAT(Project.firstFix(Cases.str() + "--patterns='-*,increment'"),
              HasSubstr("+ memset(counts, 0, sizeof counts);"));
}

TEST(Search, GenProgEndsTheLeapYearLoop) {
  Scenario Project;
  Project.makeProgram(callingF(Calendar), {{"2004 365", "2004"},
                                           {"2004 367", "2005"},
                                           {"2003 366", "2004"},
                                           {"2003 1200", "2006"},
                                           {"2004 366", "2004"},
                                           {"2003 731", "2004"}});
  Project.check("clang-repair " + Cases.str() +
                "--search=genprog --max-fixes=1 --test-timeout=0.3 --fix "
                "--min-confidence=low");
  EXPECT_EQ(Project.check("cc prog.c -o ../fixed && echo 2004 366 2004 367 "
                          "2003 731 | timeout 9 ../fixed"),
            "2004 2005 2004 ");
}

TEST(Confidence, IsNotHighWhereTheTestOnlyChecksThatItEnds) {
  Scenario Project;
  Project.makeLibrary(
      "calendar.c", "int f(int, int);\n", Calendar,
      {"f(2004, 365) == 2004 && f(2004, 367) == 2005 && f(2003, 366) == 2004",
       "f(2004, 366) || 1"},
      "-G Ninja -DTIMEOUT=1");
  Project.repair("--max-fixes=1 --test-timeout=0.3");
  EXPECT_THAT(Project.Last.Out, testing::Not(HasSubstr("high confidence")));
}

TEST(Search, GeneticImprovementChangesAnOperator) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, FeeChecks);
  EXPECT_THAT(Project.firstFix("--search=gi --max-fixes=1"),
              testing::AnyOf(FeeFix, "- if (total > 50)\n+ if (total > 49)\n"));
}

TEST(Shards, ShareTheEditsOfOneMacro) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(void);\n",
                      "#define FEE 50\nint fee(void) { return FEE; }\n",
                      {"fee() == 51"});
  for (const int Shard : {1, 2}) {
    const llvm::json::Object Report = Project.repair(
        format("--patterns=macro-definition --exit-zero --shard={0}/2", Shard),
        0);
    EXPECT_GT(Report.getObject("stats")->getInteger("rebuilt"), 0);
  }
}

TEST(Shards, TogetherGiveTheFixesOfOneExhaustiveRun) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, FeeChecks);
  const auto FixesOf = [](const llvm::json::Object &Report) {
    std::vector<std::string> Fixes;
    for (const llvm::json::Value &Fix : *Report.getArray("fixes"))
      Fixes.push_back(format("{0}{1}", *Fix.getAsObject()->getString("diff"),
                             *Fix.getAsObject()->getString("confidence")));
    return Fixes;
  };
  const auto Whole = FixesOf(Project.repair("--exhaustive"));
  Project.shell("for k in 1 2 3; do clang-repair --shard=$k/3 "
                "--report=../shard$k.json; done");
  EXPECT_EQ(FixesOf(Project.repair("merge ../shard?.json")), Whole);
  const ProcessResult Lost =
      Project.shell("clang-repair merge ../shard[13].json");
  EXPECT_EQ(Lost.Code, 2);
  EXPECT_THAT(Lost.Err, HasSubstr("--shard=2/3"));
}

} // namespace
} // namespace repair::test
