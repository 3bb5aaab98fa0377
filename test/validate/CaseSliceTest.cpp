// Where the runs of a long test with a slice of cases end.

#include "validate/LoneProgram.h"

namespace repair::test {
namespace {

TEST(CaseSlice, ScreeningStopsOnceItsLongRunsAreSpent) {
  LoneProgram Program("a.c", R"(#include <stdio.h>
int main(void) {
  puts("old");
}
)",
                      "new\n", "cc");
  std::vector<Change> Changes;
  for (const char *Word : {"a", "b", "c", "e", "f", "g", "h", "i", "j", "k"})
    Changes.push_back({{{"old", Word}}, Fails});
  // This slice rules none out.
  const auto JudgedWithin = [&](size_t LongRuns) {
    return llvm::count_if(
        Program.judgeBehind({.IsOfCases = true}, Changes, LongRuns),
        [](const Verdict &Given) { return Given.Result != Verdict::Untried; });
  };
  EXPECT_EQ(JudgedWithin(3), 4);
  EXPECT_EQ(JudgedWithin(5), 8);
  EXPECT_EQ(JudgedWithin(50), 10);
}

TEST(CaseSlice, AGlobalIsSetBeforeItAndSoNeedsABuild) {
  LoneProgram Program("a.c", R"(#include <stdio.h>
static const int Fee = 4;
int main(void) { printf("%d\n", Fee); }
)",
                      "5\n", "cc");
  const Change Raised{{{"4", "5"}}, Passes};
  EXPECT_EQ(Program.judgeBehind({.IsOfCases = true}, Raised)[0].Result, Passes);
  EXPECT_EQ(counterValue("plain.separate-builds"), 1U);
}

#if defined(__x86_64__)

/// Its first case fails. Many that take two milliseconds follow, and after each
/// lot of them one more on `fee`.
class LongRunner : public testing::Test {
protected:
  explicit LongRunner(StringRef OnFailure = "puts(\"FAIL\");")
      : Source(source(OnFailure)) {}

  static std::string source(StringRef OnFailure) {
    std::string Text = R"(#include <stdio.h>
#include <time.h>
void fail(void);
static int fee(int total) {
  if (total > 50) return 0;
  return 5;
}
static void check(int total, int due) {
  volatile int got = fee(total);
  while (got < 0) {}
  if (got != due) fail();
}
static void work(void) {
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 500;) {}
}
)";
    Text +=
        "#include <stdlib.h>\nvoid fail(void) { " + OnFailure.str() + " }\n";
    std::string Calls = "check(50, 0);\ncheck(50, 0);\ncheck(50, 0);\n";
    for (const StringRef Check : {"check(51, 0);\n", "check(49, 5);\n"}) {
      for (unsigned Count = 0; Count < 40; ++Count) {
        const std::string Name = "case" + std::to_string(Text.size());
        Text += "static void " + Name + "(void) { work(); }\n";
        Calls += Name + "();\n";
      }
      Calls += Check;
    }
    return Text + "int main(void) {\n" + Calls + "puts(\"done\");\n}\n";
  }

  void expectBehindSlice(uint64_t TimesLonger, ArrayRef<Change> Changes) {
    const TestSlice Slice{
        .IsOfCases = true,
        .FailureText = "FAIL",
        .Lines = {{{"a.c", 5}, {.Inside = 1, .InAll = 5, .Traced = 4}}},
        .TimesLonger = TimesLonger};
    for (const auto [Edited, Given] :
         llvm::zip(Changes, Program.judgeBehind(Slice, Changes))) {
      EXPECT_EQ(Given.Result, Edited.Expected) << Edited.Parts[0].second.str();
      EXPECT_EQ(Given.FromSlice, Edited.Expected == Fails);
    }
  }

  const std::string Source;
  LoneProgram Program{"a.c", Source, "done\n", "cc"};
};

TEST_F(LongRunner, APatchIsJudgedAtTheCheckAndThenMeetsTheOtherCases) {
  expectBehindSlice(1, {{{{"total > 50", "total >= 50"}}, Passes},
                        {{{"total > 50", "total > 51"}}, Fails},
                        {{{"total > 50", "total == 50"}}, Fails},
                        {{{"total > 50", "total > 0"}}, Fails}});
  EXPECT_GT(counterValue("slice.passed-early"), 0U);
  EXPECT_EQ(counterValue("slice.rest-left-to-confirmation"), 0U);
}

TEST_F(LongRunner, APatchThatHangsReachesNoLandmark) {
  expectBehindSlice(
      1,
      {{{{"if (total > 50) return 0;", "if (total > 0) return -1;"}}, Hangs}});
  EXPECT_EQ(counterValue("slice.passed-early"), 0U);
}

TEST_F(LongRunner, WhatTheTraceOfAVeryLongOneLacksIsLeftToConfirmation) {
  expectBehindSlice(16, {{{{"total > 50", "total == 50"}}, Fails},
                         {{{"total > 50", "total > 0"}}, Passes},
                         {{{"return 0;", "return -(total > 50);"},
                           {"total > 50)", "total >= 50)"}},
                          Hangs}});
  EXPECT_GT(counterValue("slice.rest-left-to-confirmation"), 0U);
}

class LongRunnerThatExits : public LongRunner {
protected:
  // The budgets follow from how long it took to fail.
  LongRunnerThatExits()
      : LongRunner("for (int n = 100; n--;) work(); exit(1);") {}
};

TEST_F(LongRunnerThatExits, APatchIsJudgedSoonAfterTheCheck) {
  const TestSlice Slice{.IsOfCases = true,
                        .Lines = {{{"a.c", 5}, {.Inside = 1, .InAll = 5}}}};
  const auto Given =
      Program.judgeBehind(Slice, {{{{"total > 50", "total >= 50"}}, Passes},
                                  {{{"total > 50", "total > 51"}}, Fails},
                                  {{{"total > 50", "total > 0"}}, Fails}});
  EXPECT_THAT(Given,
              testing::ElementsAre(testing::Field(&Verdict::Result, Passes),
                                   testing::Field(&Verdict::Result, Fails),
                                   testing::Field(&Verdict::Result, Fails)));
  EXPECT_GT(counterValue("slice.passed-early"), 0U);
}

#endif

} // namespace
} // namespace repair::test
