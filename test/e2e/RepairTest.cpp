#include "e2e/Scenario.h"
#include "harness/Paths.h"

namespace repair::test {
namespace {

using testing::HasSubstr;

TEST(Repair, TheExampleInEveryOutput) {
  Scenario Project;
  Project.check("cp -r '" + sourcePath("docs/examples/shipping") +
                "'/. . && cmake -S . -B build -G Ninja && cmake --build build");
  const std::string Broken = Project.read("src/shipping.cpp");
  std::string Fixed = Broken;
  Fixed.insert(Fixed.find("> kFreeFrom") + 1, "=");

  const auto Report = Project.repair(
      "-p build --diff=../fix.diff --export-fixes=../fixes.yaml");
  EXPECT_EQ(Report.getString("status"), "fixed");
  EXPECT_THAT(Project.Last.Out,
              HasSubstr("src/shipping.cpp:35:13: warning: '>' should be '>=' "
                        "[repair-relational-operator]"));
  EXPECT_THAT(Project.Last.Out,
              HasSubstr("fixes Shipping.FreeAtThreshold; the other 7 tests"));

  for (StringRef Apply :
       {"git apply ../fix.diff", "clang-repair apply ../report.json",
        "mkdir ../yaml && cp ../fixes.yaml ../yaml && "
        "clang-apply-replacements-19 ../yaml",
        "clang-repair --fix --at=src/shipping.cpp:35 --max-fixes=1"}) {
    Project.write("src/shipping.cpp", Broken);
    Project.check(Apply);
    EXPECT_EQ(Project.read("src/shipping.cpp"), Fixed) << Apply.str();
  }
  // The build folder is stale now, and is brought up to date in private.
  EXPECT_EQ(Project.repair("", 0).getString("status"), "passing");
}

TEST(Repair, ASegfault) {
  Scenario Project;
  Project.makeLibrary("list.c",
                      "struct node { int value; struct node *next; };\n"
                      "int second(const struct node *head);\n",
                      R"(#include <stddef.h>
int second(const struct node *head) {
  if (head == NULL)
    return -1;
  return head->next->value;
}
)",
                      {"second(0) == -1",
                       "second(&(struct node){1, &(struct node){7, 0}}) == 7 &&"
                       "second(&(struct node){0, &(struct node){2, 0}}) == 2",
                       "second(&(struct node){1, 0}) == -1"},
                      "-G 'Unix Makefiles'");
  EXPECT_THAT(Project.firstFix("-p build"),
              testing::AnyOf("+ if (head->next == NULL)\n+ return -1;\n",
                             "- if (head == NULL)\n"
                             "+ if (head == NULL || head->next == NULL)\n"));
}

TEST(Repair, AHang) {
  Scenario Project;
  Project.makeLibrary("search.c", "int find(const int *v, int n, int x);\n",
                      R"(int find(const int *v, int n, int x) {
  int low = 0, high = n;
  while (low <= high) {
    int middle = (low + high) / 2;
    if (v[middle] == x)
      return middle;
    if (v[middle] < x)
      low = middle + 1;
    else
      high = middle;
  }
  return -1;
}
)",
                      {"find((int[]){1, 3, 5, 7}, 4, 7) == 3 &&"
                       "find((int[]){1, 3, 5, 7}, 4, 1) == 0",
                       "find((int[]){1, 3, 5, 7}, 4, 2) == -1 &&"
                       "find((int[]){1, 3, 5, 7}, 3, 7) == -1"},
                      "-G Ninja -DCMAKE_C_COMPILER=clang-19 -DTIMEOUT=1");
  EXPECT_EQ(Project.firstFix("-p build --test-timeout=0.5 --max-fixes=1"),
            "- while (low <= high) {\n+ while (low < high) {\n");
}

TEST(Repair, ATemplateInAHeader) {
  Scenario Project;
  Project.makeLibrary(
      "lib.cpp", R"(#pragma once
template <class T> T clamp(T value, T low, T high) {
  if (value < low)
    return low;
  if (value > high)
    return low;
  return value;
}
int percent(int value);
)",
      "int percent(int value) { return clamp(value, 0, 100); }\n",
      {"percent(-4) == 0 && percent(40) == 40", "percent(140) == 100",
       "clamp(2.5, 0.5, 1.5) == 1.5"});
  EXPECT_EQ(Project.firstFix("-p build"), "- return low;\n+ return high;\n");
  EXPECT_THAT(Project.Last.Out, HasSubstr("src/lib.h:6:"));
}

constexpr StringRef Larger = R"(#include <stdio.h>
int main(void) {
  int a, b;
  scanf("%d %d", &a, &b);
  if (a < b)
    printf("%d\n", a);
  else
    printf("%d\n", b);
  return 0;
}
)";

TEST(Repair, GivesTheSameFixesForAnyWorkersAndValidator) {
  Scenario Project;
  Project.makeProgram(Larger, {{"1 2", "2"}, {"5 3", "5"}, {"4 4", "4"}});
  auto DiffsWith = [&](StringRef More) {
    const auto Report =
        Project.repair("prog.c --cases=cases --resume=false " + More.str());
    std::vector<std::string> Diffs;
    for (const llvm::json::Value &Fix : *Report.getArray("fixes"))
      Diffs.push_back(Fix.getAsObject()->getString("diff")->str());
    return Diffs;
  };
  const auto Alone = DiffsWith("-j1");
  ASSERT_FALSE(Alone.empty());
  EXPECT_THAT(Alone.front(), HasSubstr("+  if (a >"));
  EXPECT_EQ(DiffsWith("-j4"), Alone);
  EXPECT_EQ(
      DiffsWith("--validator=plain --patterns=relational-operator").front(),
      DiffsWith("--patterns=relational-operator").front());
}

TEST(Repair, SaysWhatItTriedWhenThereIsNoFix) {
  Scenario Project;
  Project.makeProgram(Larger, {{"1 2", "1"}, {"1 2", "2"}});
  const auto Report = Project.repair(
      "prog.c --cases=cases --patterns=relational-operator --diff=../fix.diff",
      3);
  EXPECT_EQ(Report.getString("status"), "unfixed");
  EXPECT_EQ(Report.getObject("stats")->getInteger("candidates"), 5);
  EXPECT_THAT(Project.Last.Out, HasSubstr("prog.c:5"));
  EXPECT_THAT(Project.Last.Out, HasSubstr("relational-operator"));
  EXPECT_EQ(Project.read("../fix.diff"), "");
}

TEST(Repair, LeavesLinesUnderNoLintAlone) {
  Scenario Project;
  std::string Code = Larger.str();
  Code.insert(Code.find("b)\n") + 2, " // NOLINT(repair-*)");
  Project.makeProgram(Code, {{"1 2", "2"}, {"5 3", "5"}});
  Project.repair("prog.c --cases=cases --patterns=relational-operator", 3);
}

TEST(Repair, ListsCandidatesAndSuspectsWithoutFixing) {
  Scenario Project;
  Project.makeProgram(Larger, {{"1 2", "2"}, {"4 4", "4"}});
  const auto Dry = Project.repair(
      "prog.c --cases=cases --dry-run --at=prog.c:5 --patterns=FP11.1", 3);
  EXPECT_THAT(Project.Last.Out, HasSubstr("+  if (a >= b)"));
  EXPECT_EQ(Dry.getObject("stats")->getInteger("candidates"), 0);

  EXPECT_THAT(Project.check("clang-repair localize prog.c --cases=cases"),
              HasSubstr("prog.c:6"));
  const ProcessResult Wrong =
      Project.shell("clang-repair prog.c --cases=cases --at=prog.c:99");
  EXPECT_EQ(Wrong.Code, 2);
  EXPECT_THAT(Wrong.Err, HasSubstr("no line 99"));
}

TEST(Validate, JudgesEachPatch) {
  Scenario Project;
  Project.makeProgram(Larger, {{"1 2", "2"}, {"5 3", "5"}, {"4 4", "4"}});
  Project.check(R"sh(
    patch() {
      sed "$2" prog.c | diff -u -L a/prog.c -L b/prog.c prog.c - >"$1.diff" || :
    }
    patch right 's/a < b/a > b/'
    patch half 's/", a)/", b)/'
    patch harmful 's/", b)/", a + 1)/'
    patch broken 's/a < b/a < c/')sh");
  const StringRef Command = "clang-repair validate prog.c --cases=cases ";
  for (StringRef Validator : {"fast", "plain"}) {
    const std::string Out = Project.check(
        format("{0} --validator={1} right.diff half.diff harmful.diff "
               "broken.diff",
               Command, Validator));
    EXPECT_THAT(Out, testing::StartsWith("right.diff: passes\n"
                                         "  fixes c0\n"
                                         "  fixes c1\n"
                                         "half.diff: partial\n"
                                         "  fixes c0\n"
                                         "  still fails c1\n"
                                         "harmful.diff: fails\n"
                                         "  breaks c2\n"
                                         "  still fails c0\n"
                                         "  still fails c1\n"
                                         "broken.diff: does not build\n"));
    EXPECT_THAT(Out, HasSubstr("undeclared"));
  }
  EXPECT_EQ(Project.shell(Command.str() + "half.diff").Code, 1);
  EXPECT_EQ(Project.shell(Command.str() + "absent.diff").Code, 2);
}

} // namespace
} // namespace repair::test
