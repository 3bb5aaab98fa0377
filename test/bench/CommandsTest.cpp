#include "bench/Result.h"
#include "bench/StageLimits.h"
#include "harness/Folder.h"
#include "llvm/ADT/StringExtras.h"
#include <csignal>
#include <gmock/gmock.h>

namespace repair::bench {
namespace {

using test::Folder;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string shipping(StringRef Comparison) {
  return "int fee(int total) {\n"
         "  if (total " +
         Comparison.str() +
         " 50)\n"
         "    return 0;\n"
         "  return total / 10 + 2;\n"
         "}\n";
}

/// A C library in `shop`, with a test for each "TOTAL:FEE".
void writeShop(const Folder &Project, StringRef Comparison,
               StringRef Expectations) {
  Project.write("shop/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
add_library(shop src/fee.c)
add_subdirectory(test))");
  Project.write("shop/test/CMakeLists.txt", R"(add_executable(check check.c)
target_link_libraries(check shop)
foreach(pair )" + Expectations.str() + R"()
  string(REPLACE ":" ";" both ${pair})
  list(GET both 0 total)
  add_test(NAME fee_${total} COMMAND check ${both})
endforeach())");
  Project.write(
      "shop/test/check.c",
      "#include <stdlib.h>\nint fee(int);\n"
      "int main(int n, char **v) { return fee(atoi(v[1])) != atoi(v[2]); }\n");
  Project.write("shop/src/fee.c", shipping(Comparison));
}

CaseResult resultIn(const Folder &Project, const std::string &Name) {
  return test::must(readStoredAs<CaseResult>(
      Project.path("cases/results/cases/" + Name + ".json")));
}

TEST(Commands, ASetUpThatNeverEndsCostsOnlyItsCase) {
  const Folder Project;
  Project.write("cases/stuck/src/a.c", "");
  Project.write("cases/stuck/case.json",
                R"({"version": 1, "setup": ["sleep 9999"]})");
  Project.check("clang-repair-bench run cases --setup-limit=0.2");
  EXPECT_THAT(resultIn(Project, "stuck").Notes,
              ElementsAre(HasSubstr("the set-up was ended")));
}

TEST(StageLimits, AStageThatOverrunsIsEndedAndNamed) {
  auto Run = [](StringRef Script, Seconds Limit) {
    return test::errorOf(runStage("it", Limit, {}, [&](const Deadline &Until) {
      return runProcess(
          {.Args = {"/bin/sh", "-c", Script.str()}, .Directory = "/"}, Until);
    }));
  };
  EXPECT_EQ(Run("exec /bin/sleep 9999", Seconds(0.1)),
            "it was ended after 0 s");
  EXPECT_EQ(Run(":", Seconds(600)), "");
}

TEST(Commands, BreakSeedsFaultsThatRunRepairsAndSpeedTimes) {
  const Folder Project;
  writeShop(Project, ">=", "0:2 10:3 35:5 49:6 50:0 51:0 90:0");
  Project.check("cp -a shop original");
  const std::string Break = "clang-repair-bench break shop --count=2 --seed=3 ";
  EXPECT_THAT(Project.check(Break + "-o cases -- -j1"),
              ContainsRegex("break-002: .* at src/fee.c:[2-4]"));
  Project.check(Break + "-o again -- -j2; diff cases/break-002/fault.diff "
                        "again/break-002/fault.diff");
  EXPECT_THAT(Project.shell(Break + "-o cases").Err, HasSubstr("is not empty"));

  EXPECT_THAT(Project.check("clang-repair-bench run cases --by=fix-category -- "
                            "--patterns=FP9.1,FP11.1"),
              AllOf(ContainsRegex("reproduced +2 "),
                    ContainsRegex("plausible +2 "),
                    ContainsRegex("the reference's tokens .* 2 .100%.\n"),
                    ContainsRegex("standard-language +2 ")));
  EXPECT_THAT(
      Project.check("clang-repair-bench speed cases/break-001 --sample=3 "
                    "--candidates=60"),
      HasSubstr("verdicts agree on 3 of 3 sampled"));
  EXPECT_THAT(
      Project.check("clang-repair-bench speed cases/break-002 --sample=2 "
                    "--candidates=40 --evenly"),
      HasSubstr("verdicts agree on 2 of 2 sampled"));
  EXPECT_THAT(Project.check("clang-repair-bench fit cases"),
              AllOf(HasSubstr("Right lines in the top 10, of 2: 2 as they are"),
                    ContainsRegex("\nprior +[0-2] ")));
  Project.check("diff -r shop original");
}

TEST(Commands, BreakPutsSeveralFaultsInACaseAndNeedsPassingTests) {
  const Folder Project;
  Project.write(
      "p/prog.c",
      "#include <stdio.h>\nint main(void) {\n  int n = 0;\n  n += 2;\n"
      "  n *= 5;\n  n -= 3;\n  printf(\"%d\\n\", n);\n}\n");
  Project.write("p/tests/a.in", "");
  Project.write("p/tests/a.out", "8\n");
  const std::string Break =
      "clang-repair-bench break p -o cases --count=1 --edits=2 "
      "--granularity=line -- prog.c --cases=tests";
  EXPECT_THAT(Project.shell(Break).Err, HasSubstr("the tests must pass first"));
  Project.write("p/tests/a.out", "7\n");
  EXPECT_THAT(Project.check(Break),
              ContainsRegex("-line at prog.c:[0-9], .*-line at prog.c:[0-9]"));
  EXPECT_NE(
      Project.check(
          "cd p; git apply ../cases/break-001/fault.diff; cc prog.c; ./a.out"),
      "7\n");
  EXPECT_EQ(
      Project.check(
          "cd p; git apply ../cases/break-001/fix.diff; cc prog.c; ./a.out"),
      "7\n");
}

TEST(Commands, ReplayFindsAPastFixAndHidesItFromTheRepair) {
  const Folder Project;
  auto Commit = [&](const std::string &Subject) {
    return Project
        .check("cd shop; git init -q; git add -A; git -c user.name=t -c "
               "user.email=t@example.com commit -qm '" +
               Subject + "'; git rev-parse HEAD")
        .substr(0, 12);
  };
  // fee_7 fails with and without the fix.
  writeShop(Project, ">", "7:99 10:3 49:6 51:0");
  Project.write("shop/.gitattributes", "test export-ignore\n");
  Commit("Start");
  writeShop(Project, ">=", "7:99 10:3 49:6 50:0 51:0");
  const std::string Fixed = Commit("Ship free from 50");
  Project.write("shop/src/fee.c", "// Fees.\n" + shipping(">="));
  Commit("Comment, without a test");
  Project.write("shop/src/fee.c", shipping(">="));
  Project.write("shop/test/README", "Tests.\n");
  const std::string Tidied = Commit("Tidy");
  Project.write("tool", "#!/bin/sh\ngit log >> " + Project.path("seen") +
                            " 2>&1\nexec clang-repair \"$@\"\n");

  EXPECT_EQ(Project.check("clang-repair-bench replay shop --list"),
            Tidied + " Tidy\n" + Fixed + " Ship free from 50\n");
  // Cases inside the repository must not let git find its history.
  Project.check("chmod +x tool; clang-repair-bench replay shop HEAD~3..HEAD -o "
                "shop/cases "
                "--results=cases/results --tool=tool -- --patterns=FP11.1");
  EXPECT_EQ(resultIn(Project, Tidied).Outcome, CaseOutcome::NotReproduced);
  const CaseResult Result = resultIn(Project, Fixed);
  ASSERT_EQ(Result.Outcome, CaseOutcome::Plausible)
      << llvm::join(Result.Notes, "\n");
  EXPECT_THAT(Result.Failing, ElementsAre("fee_50"));
  EXPECT_TRUE(Result.Fixes.front().SameTokens);
  EXPECT_GT(Result.TrueLineRank, 0U);
  EXPECT_THAT(Project.read("seen"), HasSubstr("not a git repository"));
  EXPECT_EQ(Project.check("git -C shop status --porcelain"), "?? cases/\n");
}

TEST(Commands, ReplayFindsARegressionAndAnIntendedChange) {
  const Folder Project;
  auto Commit = [&](StringRef Source) {
    Project.write("shop/src/fee.c", Source);
    return Project.check(
        "cd shop; git init -q; git add -A; git -c user.name=t -c "
        "user.email=t@example.com commit -qm c; git rev-parse HEAD");
  };
  auto Renamed = [](StringRef Comparison, StringRef Free) {
    return format("int fee(int sum) {{\n  if (sum {0} 50)\n    return {1};\n"
                  "  return sum / 10 + 2;\n}\n",
                  Comparison, Free);
  };
  auto WriteChecks = [&](StringRef Checks) {
    Project.write("shop/test/check.c",
                  "#include <assert.h>\nint fee(int);\nint main(void) {\n"
                  "  assert(fee(49) == 6);\n" +
                      Checks.str() + "}\n");
  };
  writeShop(Project, ">=", "1:1");
  WriteChecks("");
  Commit(shipping(">="));
  const std::string Slip = Commit(Renamed(">", "0"));
  WriteChecks("  assert(fee(50) == 0);\n");
  const std::string Fixed = Commit(Renamed(">=", "0"));
  WriteChecks("  assert(fee(50) == 25);\n");
  const std::string Meant = Commit(Renamed(">=", "25"));

  const std::string Replay = "clang-repair-bench replay shop --features=false "
                             "--results=cases/results ";
  Project.check(Replay + "HEAD~2..HEAD~ --kind=regression -o past -- "
                         "--patterns=restore-from-base --max-fixes=1");
  const CaseResult Regression =
      resultIn(Project, Slip.substr(0, 8) + "-" + Fixed.substr(0, 8));
  const ChangeResult Blamed = Regression.Change.value_or(ChangeResult());
  ASSERT_EQ(Blamed.Cause, "regression") << llvm::join(Regression.Notes, "\n");
  EXPECT_TRUE(Blamed.CulpritHoldsTrueLine);
  EXPECT_TRUE(Regression.Fixes.front().SameTokens);

  Project.check(Replay + "--kind=intended-change -o meant");
  const ChangeResult Updated =
      resultIn(Project, Meant.substr(0, 12)).Change.value_or(ChangeResult());
  EXPECT_EQ(Updated.Cause, "intended-change");
  EXPECT_TRUE(Updated.SameTestUpdate);

  // A failed `assert` would count as a crash.
  WriteChecks("  return fee(50) != 30;\n");
  Commit(Renamed(">=", "30"));
  EXPECT_THAT(
      Project.check(
          "clang-repair-bench break shop --commits=HEAD --count=1 -o slips"),
      HasSubstr("src/fee.c:3"));
}

TEST(Commands, ReplayDropsABugThatCameWithItsFeature) {
  const Folder Project;
  const auto Commit = [&](StringRef Added, StringRef Checks) {
    Project.write("shop/src/fee.c", shipping(">=") + Added.str());
    Project.write("shop/test/check.c",
                  "#include <assert.h>\nint fee(int), tax(int);\n"
                  "int main(void) {\n  assert(fee(50) == 0);\n" +
                      Checks.str() + "}\n");
    Project.check("cd shop; git init -q; git add -A; git -c user.name=t -c "
                  "user.email=t@example.com commit -qm c");
  };
  writeShop(Project, ">=", "1:1");
  Commit("", "");
  Commit("int tax(int sum) {\n  return sum > 9;\n}\n", "  assert(tax(20));\n");
  Commit("int tax(int sum) {\n  return sum >= 9;\n}\n", "  assert(tax(9));\n");
  EXPECT_THAT(
      Project.check("! clang-repair-bench replay shop HEAD --kind=regression "
                    "--run=false -o past 2>&1"),
      HasSubstr("is dropped: the tests do not build at the parent"));
}

/// A program with `>` for `>=`, whose tests are "INPUT OUTPUT" pairs.
void writeLoneCase(const Folder &Project, const std::string &Name,
                   StringRef Visible) {
  const std::string Place = "cases/" + Name + "/";
  Project.write(Place + "src/prog.c",
                shipping(">") +
                    "#include <stdio.h>\nint main(void) {\n  int n = 0;\n"
                    "  scanf(\"%d\", &n);\n  printf(\"%d\\n\", fee(n));\n}\n");
  Project.write(
      Place + "fix.diff",
      "--- a/prog.c\n+++ b/prog.c\n@@ -1,3 +1,3 @@\n int fee(int total) {\n"
      "-  if (total > 50)\n+  if (total>=50) // inclusive\n     return 0;\n");
  Project.write(Place + "case.json", R"({"version": 1, "reference": "fix.diff",
    "args": ["prog.c", "--cases=tests", "--patterns=FP11.1,unwrap-if", "--", "-lm"],
    "held_out": ["--cases={case}/held"]})");
  // The reference fails the last, so that one does not count.
  for (const auto &[Tests, Pairs] :
       {std::pair<std::string, StringRef>{"src/tests/", Visible},
        {"held/", "20 4,50 0,70 0,1 99"}})
    for (StringRef Pair : llvm::split(Pairs, ',')) {
      auto [Input, Output] = Pair.split(' ');
      Project.write(Place + Tests + Input.str() + ".in", Input);
      Project.write(Place + Tests + Input.str() + ".out", Output);
    }
}

TEST(Commands, RunJudgesByHeldOutTestsAndResumes) {
  const Folder Project;
  writeLoneCase(Project, "a", "50 0,51 0");
  writeLoneCase(Project, "b", "10 3,51 0");
  Project.write("cases/c/case.json", R"({"version": 1})");
  // The tool logs each start, and its first on `b` interrupts the benchmark.
  Project.write(
      "tool",
      "#!/bin/sh\ncd ..; name=${PWD##*/}; echo $name >> ../../log\n"
      "[ $name = b ] && mkdir once && kill $(cat ../../pid) && sleep 600\n"
      "cd src; exec clang-repair \"$@\"\n");
  const std::string Run =
      "chmod +x tool; echo $$ > pid; exec clang-repair-bench run cases "
      "--tool=tool -- --exhaustive --max-fixes=9";
  EXPECT_EQ(Project.shell(Run).Code, 128 + SIGTERM);
  EXPECT_THAT(Project.check(Run), AllOf(ContainsRegex("plausible +1 .33%."),
                                        ContainsRegex("errors +1 .33%."),
                                        ContainsRegex("\nb +not-reproduced")));
  EXPECT_EQ(Project.read("log"), "a\nb\nb\n");

  const CaseResult Result = resultIn(Project, "a");
  ASSERT_GE(Result.Fixes.size(), 2U) << llvm::join(Result.Notes, "\n");
  for (const OfferedFix &Offered : Result.Fixes) {
    const bool Right = StringRef(Offered.Diff).contains("+  if (total >= 50)");
    EXPECT_EQ(Offered.SameTokens, Right) << Offered.Diff;
    EXPECT_EQ(Offered.PassesHeldOut, Right) << Offered.Diff;
  }
  EXPECT_THAT(Result.FixFeatures, Contains("standard-language/conditionals"));

  Project.check(R"(sed -i '1s/{/{"model_labelled_equivalent": [")" +
                Result.Fixes.front().Id + R"("], /' cases/a/case.json)");
  EXPECT_THAT(Project.check(Run),
              ContainsRegex("model-labelled equivalent +1 "));
  EXPECT_EQ(Project.read("log"), "a\nb\nb\n");
}

TEST(Commands, FeaturesFindsATestAPlaceAndAFix) {
  const Folder Project;
  Project.write(
      "framework.h",
      "#define TEST(S, N) struct S##N { void body(); }; void S##N::body()\n"
      "#define CHECK(X) if (X) ; else throw 1\n");
  Project.write("t.cpp",
                "#include \"framework.h\"\n"
                "TEST(Sum, Loops) {\n  for (;;) CHECK(true);\n}\n"
                "TEST(Sum, Lambda) {\n  CHECK([] { return true; }());\n}\n");
  Project.write(
      "fix.diff",
      "--- a/t.cpp\n+++ b/t.cpp\n@@ -2,3 +2,3 @@\n TEST(Sum, Loops) {\n"
      "-  for (;;) CHECK(true);\n+  CHECK(true);\n }\n");
  auto FeaturesOf = [&](const std::string &Subject) {
    return Project.check("clang-repair-bench features " + Subject +
                         " -- t.cpp --cases=.");
  };
  EXPECT_THAT(FeaturesOf("--test=Small/Sum.Lambda/0"),
              AllOf(ContainsRegex("functional +lambdas"),
                    ContainsRegex("standard-language +-\n"),
                    HasSubstr("macros")));
  EXPECT_THAT(FeaturesOf("t.cpp:3"),
              ContainsRegex("standard-language +loops\n"));
  EXPECT_THAT(FeaturesOf("--fix=fix.diff --json=-"),
              AllOf(HasSubstr("\"loops\""), Not(HasSubstr("lambdas"))));
  EXPECT_THAT(FeaturesOf("t.cpp"),
              AllOf(HasSubstr("includes, loops"), HasSubstr("lambdas")));
}

} // namespace
} // namespace repair::bench
