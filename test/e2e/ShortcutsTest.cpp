// Each way of doing less work is taken, and still gives the right fix.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr StringRef Quick = "-v --patterns=relational-operator";

/// `Library` with one test, which runs the program `Main` or else `Command`.
void makeSuite(Scenario &Project, StringRef Library, StringRef Main,
               StringRef Command = "suite") {
  Project.write("src/lib.c", Library);
  Project.write("test/suite.c", Main);
  Project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(lib C)
enable_testing()
add_library(lib src/lib.c)
add_executable(suite test/suite.c)
target_link_libraries(suite lib)
add_test(NAME all COMMAND )" + Command.str() +
                                      ")\n");
  Project.check("cmake -S . -B build -G Ninja "
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmake --build build");
}

/// A runner that prints as Unity does, with a slow case before and after those
/// of `Cases`.
std::string unityRunner(StringRef Cases) {
  return R"(#include <stdio.h>
int fee(int), sum(int), slow(int), quick(int);
void configure(int);
static int failures;
#define RUN(name, holds)                                                       \
  failures += !(holds),                                                        \
      printf("%s:%d:" #name ":%s\n", __FILE__, __LINE__,                       \
             failures > seen ? "FAIL: Expression Evaluated To FALSE" : "PASS"),\
      seen = failures
int main(void) {
  int seen = 0;
  RUN(test_first, sum(400000) == 1200000);
)" + Cases.str() +
         R"(
  RUN(test_last, sum(400001) == 1200003);
  printf("\n-----------------------\n%d Failures 0 Ignored\n", failures);
  return failures;
}
)";
}

constexpr StringRef SumSource = "int sum(int n) {\n"
                                "  int total = 0;\n"
                                "  while (n--)\n"
                                "    total += 3;\n"
                                "  return total;\n"
                                "}\n";

TEST(Excerpt, OfALongUnityProgramIsItsFailingCase) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(), unityRunner(R"(
  RUN(test_around, fee(49) == 5 && fee(51) == 0);
  RUN(test_at_threshold, fee(50) == 0);)"));
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_THAT(Project.Last.Err,
              AllOf(HasSubstr("first meet a few cases of 'all'"),
                    HasSubstr("rehearsed")));
}

TEST(Excerpt, DoesNotHideAFixThatActsBeforeIt) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + R"(static int price = 5;
void configure(int total) {
  if (total > 50)
    price = 0;
}
int fee(int times) { return times * price; }
)",
            unityRunner(R"(
  RUN(test_below, (configure(49), fee(1) == 5));
  RUN(test_set_up, (configure(50), 1));
  RUN(test_between, sum(400000) == 1200000);
  RUN(test_one_more, sum(400000) == 1200000);
  RUN(test_and_another, sum(400000) == 1200000);
  RUN(test_free, fee(1) == 0);)"));
  EXPECT_THAT(Project.firstFix(Quick), HasSubstr("- if (total > 50)\n"));
  EXPECT_THAT(Project.Last.Err, HasSubstr("first meet a few cases"));
}

TEST(Excerpt, OfAScriptIsTheProcessThatItComplainsOf) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(status=0
for pair in 10:5 20:5 49:5 50:0 51:0 90:0; do
  [ "$(echo ${pair%:*} | "$1")" = ${pair#*:} ] ||
    { echo "FAILED: total ${pair%:*}"; status=1; }
done
exit $status
)sh");
  makeSuite(Project, FeeSource,
            "#include <stdio.h>\nint fee(int);\nint main(void) {\n"
            "  int total;\n  scanf(\"%d\", &total);\n"
            "  printf(\"%d\\n\", fee(total));\n}\n",
            "sh ${CMAKE_SOURCE_DIR}/test/run.sh $<TARGET_FILE:suite>");
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_THAT(Project.Last.Err, HasSubstr("first meet one process of 'all'"));
}

TEST(Resume, JudgesNothingTwiceUntilAFileChanges) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, FeeChecks);
  const auto Works = [&](StringRef More = "") {
    EXPECT_EQ(Project.firstFix(Quick.str() + More.str()), FeeFix);
    EXPECT_THAT(Project.Last.Out, HasSubstr("mends t1"));
    return Project.Last.Err;
  };
  const auto Anew = AllOf(HasSubstr("instrumenting"), HasSubstr("screened"));
  EXPECT_THAT(Works(), Anew);
  EXPECT_THAT(Works(), AllOf(Not(HasSubstr("instrumenting")),
                             Not(HasSubstr("screened"))));
  EXPECT_THAT(Works(" --resume=false"), Anew);
  Project.write("test/data.txt", "Any test may read this.\n");
  EXPECT_THAT(Works(), Anew);
}

TEST(Resume, TakesNoVerdictFromOtherCases) {
  Scenario Project;
  const std::string Code = "#include <stdio.h>\n" + FeeSource.str() +
                           "int main(void) {\n  int n;\n  scanf(\"%d\", &n);\n"
                           "  printf(\"%d\\n\", fee(n));\n}\n";
  const std::string Flags = Quick.str() + " prog.c --cases=cases";
  Project.makeProgram(Code, {{"49", "5"}, {"50", "0"}, {"51", "0"}});
  EXPECT_EQ(Project.firstFix(Flags), FeeFix);
  EXPECT_EQ(Project.firstFix(Flags), FeeFix);
  EXPECT_THAT(Project.Last.Err, Not(HasSubstr("screened")));
  Project.makeProgram(Code, {{"49", "5"}, {"50", "0"}, {"51", "5"}});
  EXPECT_EQ(Project.firstFix(Flags), "- if (total > 50)\n+ if (total == 50)\n");
}

TEST(Localize, RaisesTheConditionWhoseOtherWayMendsTheTest) {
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
  EXPECT_THAT(Project.check("clang-repair localize -p build --exit-zero"),
              testing::ContainsRegex("^[^\n]*src/fee.c:6[^\n]*(\n [^\n]*)*"
                                     "forcing its condition the other way"));
}

} // namespace
} // namespace repair::test
