// Lines that coverage alone would not put among the first suspects.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

TEST(Localize, RaisesTheConditionWhoseOtherWayFixesTheTest) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", R"(int fee(int total) {
  int price = 5;
  if (total < 0)
    price = 7;
  if (total > 50)
    price = 0;
  return price;
}
)",
                      {"fee(50) == 0"});
  EXPECT_THAT(Project.check("clang-repair localize -p build --exit-zero | "
                            "tac | sed '/look first at:$/,$d' | tac"),
              testing::ContainsRegex("^[^\n]*src/fee.c:6[^\n]*(\n [^\n]*)*"
                                     "forced the other way"));
}

TEST(Localize, ListsTheLineOfAFixThoughNoFailingTestRunsIt) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", R"(int fee(int total) {
  int price = 0;
  if (total > 50)
    price = 2;
  else
    price += 5;
  return price;
}
)",
                      {"fee(1) == 5", "fee(51) == 7"});
  llvm::json::Object Report = Project.repair("--patterns=unwrap-else");
  EXPECT_EQ(
      Report.getArray("suspects")->front().getAsObject()->getInteger("line"),
      6);
}

TEST(Localize, CountsABreakWithoutCodeAsPartOfTheLoopThatHangs) {
  Scenario Project;
  Project.makeLibrary("skip.c", "int skip(const char *);\n",
                      R"(int skip(const char *at) {
  while (*at)
    switch (*at) {
    case '/':
      if (at[1] == '/')
        at += 2;
      else if (at[1] == '*')
        at += 2;
      break;
    default:
      ++at;
    }
  return 1;
}
)",
                      {R"(skip("a/*b"))", R"(skip("a/b"))"},
                      "-G Ninja -DTIMEOUT=1");
  EXPECT_THAT(
      Project.check("clang-repair localize -p build --exit-zero "
                    "--test-timeout=0.5"),
      testing::ContainsRegex("src/skip.c:10[^\n]*(\n [^\n]*)*in the loop"));
}

} // namespace
} // namespace repair::test
