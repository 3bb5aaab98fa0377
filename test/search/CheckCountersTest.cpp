#include "driver/CheckCounters.h"

#include <gmock/gmock.h>

namespace repair {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CheckCounters, CountChecksButNotWhatOnlyAFailureRuns) {
  std::vector<CountedCheck> Checks;
  countChecks("t.c", R"(void assert_sorted(int *);
int main(void) {
  ASSERT_EQ(f(), 1);
  for (int i = 0; i < n(); ++i)
    assert(g(i));
  if (h() != 2) {
    check_failed("h");
  }
  if (verbose)
    puts("done");
  static_assert(1, "");
  assert(!"unreachable");
  return k() != 3;
})",
              Checks);
  std::vector<unsigned> Lines;
  for (const Location &Where : Checks)
    Lines.push_back(Where.Line);
  EXPECT_THAT(Lines, ElementsAre(3, 5, 6, 13));
}

TEST(CheckCounters, LeaveOutWhatRunsOnlyAfterAFailureOrIsACallback) {
  std::vector<CountedCheck> Checks;
  countChecks("t.cpp", R"(void Result::addFailure(const char *why) {
  assert(why);
  if (why) { failure.why = why; }
}
static int visit(int n) { if (n < 0) return 1; return 0; }
void test_failure() { if (parse("x")) failures++; }
)",
              Checks);
  ASSERT_EQ(Checks.size(), 1U);
  EXPECT_EQ(Checks[0].Line, 6U);
}

TEST(CheckCounters, CountTheConditionOfAReturnedMessage) {
  std::vector<CountedCheck> Checks;
  countChecks("t.c", R"(int main(void) {
  if (f() != 1)
    return printf("f is %d", f());
  return 0;
})",
              Checks);
  ASSERT_EQ(Checks.size(), 1U);
  EXPECT_EQ(Checks[0].Line, 2U);
}

TEST(CheckCounters, CountCallsOfExitButNoOtherUseOfTheName) {
  for (const char *Code :
       {"void f() { exit(1); }", "void f() { std::exit(n); }",
        "#define DIE exit(2)\n", "void f() { if (a) b(); else _exit(0); }"})
    EXPECT_THAT(countExits(Code), HasSubstr("repair_count_exit")) << Code;
  for (const char *Code :
       {"void exit(int);", "void f() { loop.exit(1); }", "// exit(1)\n",
        "void f() { App::exit(1); }", "char *s = \"exit(1)\";"})
    EXPECT_EQ(countExits(Code), Code);
}

} // namespace
} // namespace repair
