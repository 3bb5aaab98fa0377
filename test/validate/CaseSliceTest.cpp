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

#if defined(__x86_64__)

/// Its first case fails. Many that take two milliseconds follow, and after each
/// lot of them one more on `fee`.
class LongRunner : public testing::Test {
protected:
  static std::string source() {
    std::string Text = R"(#include <stdio.h>
#include <time.h>
static int fee(int total) {
  if (total > 50) return 0;
  return 5;
}
static void check(int total, int due) {
  volatile int got = fee(total);
  while (got < 0) {}
  if (got != due) puts("FAIL");
}
static void work(void) {
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 500;) {}
}
)";
    std::string Calls = "check(50, 0);\n";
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
        .Lines = {{{"a.c", 4}, {.Inside = 1, .InAll = 3, .Traced = 2}}},
        .TimesLonger = TimesLonger};
    for (const auto [Edited, Given] :
         llvm::zip(Changes, Program.judgeBehind(Slice, Changes))) {
      EXPECT_EQ(Given.Result, Edited.Expected) << Edited.Parts[0].second.str();
      EXPECT_EQ(Given.FromSlice, Edited.Expected == Fails);
    }
  }

  const std::string Source = source();
  LoneProgram Program{"a.c", Source, "done\n", "cc"};
};

TEST_F(LongRunner, APatchIsJudgedAtTheCheckAndThenMeetsTheOtherCases) {
  expectBehindSlice(1, {{{{"total > 50", "total >= 50"}}, Passes},
                        {{{"total > 50", "total > 51"}}, Fails},
                        {{{"total > 50", "total == 50"}}, Fails},
                        {{{"total > 50", "total > 0"}}, Fails}});
  EXPECT_GT(counterValue("slice.passed-at-landmarks"), 0U);
  EXPECT_EQ(counterValue("slice.rest-left-to-confirmation"), 0U);
}

TEST_F(LongRunner, APatchThatHangsReachesNoLandmark) {
  expectBehindSlice(
      1,
      {{{{"if (total > 50) return 0;", "if (total > 0) return -1;"}}, Hangs}});
  EXPECT_EQ(counterValue("slice.passed-at-landmarks"), 0U);
}

TEST_F(LongRunner, WhatTheTraceOfAVeryLongOneLacksIsLeftToConfirmation) {
  expectBehindSlice(16, {{{{"total > 50", "total == 50"}}, Fails},
                         {{{"total > 50", "total > 0"}}, Passes},
                         {{{"return 0;", "return -(total > 50);"},
                           {"total > 50)", "total >= 50)"}},
                          Hangs}});
  EXPECT_GT(counterValue("slice.rest-left-to-confirmation"), 0U);
}

#endif

} // namespace
} // namespace repair::test
