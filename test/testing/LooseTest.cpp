// Tests that no runner knows.

#include "testing/Measured.h"

namespace repair::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

TEST(Loose, FindsProgramsThatLookLikeTestsAndWhereTheyRun) {
  Measured Sample;
  Sample.write("lib.c", "#include <stdlib.h>\nint one(void) { return 1; }\n");
  Sample.write("latest.c", "int main(void) { return 1; }\n");
  Sample.write("tests/data.txt", "");
  Sample.write("tests/reader.c", R"(#include <stdio.h>
#include "../lib.c"
int main(void) {
  if (!fopen("data.txt", "r") || one() != 1) return 1;
  puts("All checks passed");
})");
  Sample.write("tests/fuzz.c", "int main(void) { return 1; }\n");
  Sample.write("tests/CMakeLists.txt",
               "add_executable(reader reader.c)\nadd_executable(fuzz fuzz.c)");
  Sample.configure("add_executable(latest latest.c)\nadd_subdirectory(tests)");
  Sample.measure();
  EXPECT_THAT(Sample.passing(), ElementsAre("reader"));
  EXPECT_THAT(Sample.failing(), IsEmpty());
  EXPECT_THAT(
      Sample.notPassingOn(Sample.patched("lib.c", "return 1", "exit(0)")),
      ElementsAre("reader"));
}

TEST(Loose, TakesRunsAfterLinkingAndTheUsersCommands) {
  Measured Sample;
  Sample.write("a.c", "int main(int n, char **v) { return n != 2; }\n");
  Sample.write("b.c", "int main(void) { return 1; }\n");
  Sample.configure("add_executable(a a.c)\nadd_executable(b b.c)\n"
                   "add_custom_command(TARGET a POST_BUILD COMMAND a x)\n"
                   "add_custom_command(TARGET b POST_BUILD COMMAND b)");
  Sample.measure();
  EXPECT_THAT(Sample.passing(), ElementsAre("a"));
  EXPECT_THAT(Sample.failing(), ElementsAre("b"));

  Sample.Opts.TestCmds = {"cd build && ./a x", "! build/a", "test -f a.c",
                          "false"};
  Sample.measure();
  EXPECT_THAT(Sample.failing(), UnorderedElementsAre("false", "b"));
  EXPECT_TRUE(Sample.test("cd build && ./a x").Direct);
  EXPECT_FALSE(Sample.test("! build/a").Direct);
}

TEST(Loose, NoTestsIsAnError) {
  Measured Sample;
  Sample.write("app.c", "int main(void) { return 1; }\n");
  Sample.configure("add_executable(app app.c)");
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("--test-cmd"));
}

TEST(Loose, CasesFeedStdinAndCompareStdout) {
  Measured Sample;
  Sample.write("twice.c", R"(#include <stdio.h>
int main(void) {
  int n;
  if (scanf("%d", &n) != 1 || fseek(stdin, 0, SEEK_SET)) return 1;
  printf("%d \n", n < 10 ? 2 * n : n);
  return 3;
})");
  Sample.Opts.BuildDir = "";
  Sample.Opts.Paths = {Sample.path("twice.c")};
  Sample.Opts.CompilerFlags.emplace();
  Sample.Opts.Cases = Sample.path("io");
  EXPECT_THAT(errorOf(Sample.tryMeasure()),
              HasSubstr("cannot read the --cases"));
  Sample.write("io/README", "");
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("no cases in"));
  Sample.write("io/10.in", "10");
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("has no '10.out'"));

  Sample.write("io/10.out", "20");
  Sample.write("io/2.in", "\xEF\xBB\xBF"
                          "2\r\n");
  Sample.write("io/2.out", "\xEF\xBB\xBF"
                           "4\r\n\r\n");
  Sample.write("io/3.in", {"\xFF\xFE"
                           "3\0",
                           4});
  Sample.write("io/3.out", {"\xFF\xFE"
                            "6\0",
                            4});
  Sample.measure();
  EXPECT_THAT(Sample.passing(), ElementsAre("2", "3"));
  EXPECT_THAT(Sample.failing(), ElementsAre("10"));
  EXPECT_EQ(Sample.id("10"), 2U);
  EXPECT_TRUE(Sample.test("10").Direct);
  EXPECT_THAT(
      Sample.notPassingOn(Sample.patched("twice.c", "n < 10", "n < 11")),
      IsEmpty());
}

} // namespace
} // namespace repair::test
