// Edits that pass the tests by harming the code, or the tests, are not offered.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Harm : public EachIsolation {
protected:
  /// Expects that these patterns find an edit which passes, and only such ones.
  void expectWithheld(StringRef Patterns, StringRef Why) {
    const auto Report = Project.repair(
        format("--isolation={0} --patterns={1}", GetParam(), Patterns), 3);
    EXPECT_TRUE(Report.getArray("fixes")->empty());
    EXPECT_THAT(Project.Last.Out, AllOf(HasSubstr("passes the tests, but"),
                                        HasSubstr(Why.str())));
  }
};
UNDER_EACH_ISOLATION(Harm);

TEST_P(Harm, AnExitInTheMiddleOfATestIsNoFix) {
  Project.makeLibrary("port.c", "int port(int);\n", R"(#include <unistd.h>
int port(int number) {
  if (number > 1024) // NOLINT(repair-*)
    _exit(1);
  return number; // NOLINT(repair-*)
}
)",
                      {"port(80) == 80 && port(8080) == 8080"});
  expectWithheld("replace-literal,off-by-one", "exits in the middle of 't0'");
}

TEST_P(Harm, ALoopThatChecksFewerItemsIsNoFix) {
  Project.makeLibrary("rows.c", "int rows(void);\nint cell(int);\n",
                      R"(int rows(void) { return 4; }
int cell(int row) { return row % 3; } // NOLINT(repair-*)
)",
                      {"1"});
  Project.write("test/t0.c", R"(#include "lib.h"
#include <assert.h>
int main(void) {
  for (int row = 0; row < rows(); ++row)
    assert(cell(row) == row);
}
)");
  expectWithheld("replace-literal,off-by-one",
                 "the check at test/t0.c:5 runs less often");
}

TEST_P(Harm, AReadPastAnAllocationIsNoFix) {
  Project.makeLibrary("count.c", "int count(void);\n", R"(#include <stdlib.h>
int count(void) {
  volatile char *cells = calloc(2, 1); // NOLINT(repair-*)
  int seen = 0;
  for (int i = 0; i < 2; i++)
    seen += cells[i] | 1 ? 1 : 0; // NOLINT(repair-*)
  free((void *)cells);
  return seen;
}
)",
                      {"count() == 3"});
  expectWithheld("relational-operator", "heap-buffer-overflow");
  // The edit that does no harm is offered, though the other outranks it.
  EXPECT_EQ(Project.firstFix("--patterns=relational-operator,replace-literal"),
            "- int seen = 0;\n+ int seen = 1;\n");
  EXPECT_THAT(Project.read("../report.json"), Not(HasSubstr("i <= 2")));
}

TEST_P(Harm, AValueThatIsLeftUninitialisedIsNoFix) {
  Project.makeLibrary("flag.c", "int flag(void);\n", R"(#include <stdlib.h>
int flag(void) {
  char *cells = malloc(4000); // NOLINT(repair-*)
  cells[3000] = 1;
  int value = cells[3000]; // NOLINT(repair-*)
  free(cells);             // NOLINT(repair-*)
  return value;            // NOLINT(repair-*)
}
)",
                      {"flag() == 0"});
  expectWithheld("delete-statement", "uninitiali");
}

TEST(Checks, ALoopThatTheFaultMadeTooLongMayGetShorter) {
  Scenario Project;
  Project.makeLibrary("walk.c", "int walk(int (*)(int));\n",
                      R"(int walk(int (*visit)(int)) {
  int seen = 0;
  for (int i = 0; i <= 3; i++)
    seen += visit(i);
  return seen;
}
)",
                      {"1"});
  const auto FirstFixWith = [&](StringRef Visit, StringRef Main) {
    Project.write(
        "test/t0.c",
        format(
            "#include \"lib.h\"\n#include <assert.h>\n"
            "static int visit(int i) {{\n{0}\n}\nint main(void) {{\n{1}\n}\n",
            Visit, Main));
    return Project.firstFix("--patterns=relational-operator --max-fixes=1");
  };
  EXPECT_THAT(
      FirstFixWith("assert(i >= 0); return 1;", "assert(walk(visit) == 3);"),
      HasSubstr("i < 3"));
  EXPECT_THAT(FirstFixWith("if (i < 0) return 2; return 1;",
                           "return walk(visit) != 3;"),
              HasSubstr("i < 3"));
}

TEST(Support, AHelperBesideTheLibraryIsLeftAlone) {
  Scenario Project;
  Project.makeLibrary("sum.c", "int sum(int, int);\n",
                      "int sum(int a, int b) { return a * b; }\n", {"1"});
  Project.write("src/verify.h", R"(#include <stdio.h>
static int failures;
static void expect_equal(int got, int wanted) {
  if (got < wanted)
    failures++, puts("FAILED");
}
)");
  Project.write("test/t0.c", R"(#include "lib.h"
#include "verify.h"
int main(void) {
  expect_equal(sum(1, 5), 6);
  return failures;
}
)");
  Project.repair("--patterns=relational-operator", 3);
  EXPECT_EQ(Project.firstFix("--patterns=arithmetic-operator"),
            "- int sum(int a, int b) { return a * b; }\n"
            "+ int sum(int a, int b) { return a + b; }\n");
}

} // namespace
} // namespace repair::test
