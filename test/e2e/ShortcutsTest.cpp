// Each way of doing less work is taken, and still gives the right fix.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::HasSubstr;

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

/// A runner that prints as Unity does. It has a case for each check, and a slow
/// one before and after them.
std::string unityRunner(std::vector<std::string> Checks) {
  Checks.insert(Checks.begin(), "sum(400000) == 1200000");
  Checks.emplace_back("sum(400001) == 1200003");
  std::string Cases, Calls;
  for (auto [Index, Check] : llvm::enumerate(Checks)) {
    const std::string Name = "test_" + std::to_string(Index);
    Cases += "static void " + Name + "(void) {\n  CHECK(" + Check + ");\n}\n";
    Calls += "  " + Name + "();\n";
  }
  return R"(#include <stdio.h>
int fee(int), sum(int), configure(int);
static int failures;
#define CHECK(holds)                                                           \
  printf("%s:%d:%s:%s\n", __FILE__, __LINE__, __func__,                        \
         (holds) ? "PASS" : (++failures, "FAIL: Expression Was FALSE"))
)" + Cases +
         "int main(void) {\n" + Calls +
         R"(  printf("\n%d Failures 0 Ignored\n", failures);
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

TEST(TestSlice, OfALongUnityProgramIsItsFailingCase) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(),
            unityRunner({"fee(49) == 5", "fee(51) == 0", "fee(50) == 0"}));
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-cases"), 1U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
  EXPECT_GT(Project.counter("run.servers-advanced"), 0U);
}

TEST(TestSlice, OfARunnerThatReportsAtItsEndIsTheCaseThatItNames) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(), R"(#include <stdio.h>
#include <string.h>
int fee(int), sum(int);
static char report[200];
#define CHECK(holds) \
  if (!(holds)) \
    sprintf(report, "%s:%d(Fees::%s): failed\n", __FILE__, __LINE__, __func__)
#define RUN(name) \
  if (!strcmp(words[1], "Fees") || !strcmp(words[1], "Fees::" #name)) \
    name()
static void below(void) {
  CHECK(fee(49) == 5 && fee(51) == 0);
}
static void at(void) {
  CHECK(fee(50) == 0);
}
static void slow(void) {
  CHECK(sum(800000) == 2400000);
}
int main(int count, char **words) {
  RUN(below);
  RUN(at);
  RUN(slow);
  fputs(report, stderr);
  return *report != 0;
}
)",
            "suite Fees");
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

/// It reports at its end, and later cases run the faulty line again.
std::string lateRunner(StringRef IsChosen) {
  return R"(#include <stdio.h>
#include <string.h>
int fee(int), sum(int);
static char report[200];
#define CHECK(name, holds) \
  if (!(holds)) \
    sprintf(report, "FAILED: fees::%s [%s:%d]\n", name, __FILE__, __LINE__)
#define RUN(name) \
  if ()" +
         IsChosen.str() + R"() \
    test_fees__##name()
static void test_fees__slow(void) {
  CHECK("slow", sum(800000) == 2400000);
}
static void test_fees__below(void) {
  CHECK("below", fee(49) == 5);
}
static void test_fees__far(void) {
  CHECK("far", fee(1) == 5);
}
static void test_fees__at(void) {
  CHECK("at", fee(50) == 0);
}
static void test_fees__next(void) {
  CHECK("next", fee(51) == 0);
}
static void test_fees__above(void) {
  for (int total = 52; total < 99; ++total)
    CHECK("above", fee(total) == 0);
}
int main(int count, char **words) {
  RUN(slow);
  RUN(below);
  RUN(far);
  RUN(at);
  RUN(next);
  RUN(above);
  fputs(report, stderr);
  return *report != 0;
}
)";
}

TEST(TestSlice, OfARunnerInCIsSelectedByItsOption) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(),
            lateRunner(R"(count == 1 || !strcmp(words[1], "-sfees::" #name))"));
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
}

TEST(TestSlice, IsNotSoughtInAllThatARunnerDoesWithAnUnknownOption) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(),
            lateRunner("count == 1 || sum(2000000)"));
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.tries-stopped"), 2U);
}

TEST(TestSlice, OfARunnerThatReportsLateStartsBeforeItsFailingCase) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(), lateRunner("1"));
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-cases"), 1U);
  EXPECT_EQ(Project.counter("slice.rechecks"), 0U);
}

/// The start of a runner with a slow case. `Selects` says whether its argument
/// names a case.
std::string slowRunner(StringRef Selects) {
  return "#define SELECTS(group, name) " + Selects.str() + R"(
#include <stdio.h>
#include <string.h>
#include <time.h>
int fee(int);
static int failed;
#define CHECK(holds) \
  if (!(holds)) \
    failed = printf("%s:%d: Assertion failed.\n", __FILE__, __LINE__)
#define RUN(group, name) \
  if (count == 1 || SELECTS(group, name)) \
    puts(group "::" #name), name()
static void waits(void) {
  while (clock() < CLOCKS_PER_SEC * 0.6) {}
})";
}

TEST(TestSlice, OfASlowRunnerIsFoundBeforeItIsTraced) {
  Scenario Project;
  makeSuite(Project, FeeSource, slowRunner("!strcmp(words[1], group)") + R"(
static void at(void) {
  CHECK(fee(49) == 5 && fee(51) == 0);
  CHECK(fee(50) == 0);
}
int main(int count, char **words) {
  RUN("Slow", waits);
  RUN("Fees", at);
  return failed != 0;
}
)");
  EXPECT_EQ(Project.firstFix(Quick.str() + " --max-fixes=1"), FeeFix);
  EXPECT_GT(Project.counter("coverage.named-groups"), 0U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

TEST(TestSlice, OfOneCaseIsFollowedByItsGroup) {
  Scenario Project;
  makeSuite(
      Project, FeeSource,
      slowRunner(
          R"(!strcmp(words[1], group) || !strcmp(words[1], group "::" #name))") +
          R"(
static void boundary(void) {
  CHECK(fee(50) == 0);
}
static void others(void) {
  for (int total = 51; total < 999; ++total)
    CHECK(fee(total) == 0 && fee(total % 50) == 5);
}
int main(int count, char **words) {
  RUN("Slow", waits);
  RUN("Fees", boundary);
  RUN("Fees", others);
  return failed != 0;
}
)");
  EXPECT_EQ(Project.firstFix(Quick.str() + " --max-fixes=1"), FeeFix);
  EXPECT_GT(Project.counter("slice.tried-in-group"), 0U);
}

TEST(TestSlice, OfALongGroupIsItsFailingCase) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(),
            slowRunner("!strcmp(words[1], group)") + R"(
int sum(int);
static void sums(void) {
  CHECK(sum(2000000) > 0);
}
static void at(void) {
  CHECK(fee(49) == 5 && fee(51) == 0);
  CHECK(fee(50) == 0);
}
int main(int count, char **words) {
  setbuf(stdout, 0);
  RUN("Slow", waits);
  RUN("Fees", sums);
  RUN("Fees", at);
  return failed != 0;
}
)");
  EXPECT_EQ(Project.firstFix(Quick.str() + " --max-fixes=1"), FeeFix);
  EXPECT_GT(Project.counter("coverage.named-groups"), 0U);
  EXPECT_GT(Project.counter("slice.of-cases"), 0U);
}

TEST(TestSlice, OfASlowRunnerThatGivesNoPlaceIsTheCaseThatItNames) {
  Scenario Project;
  makeSuite(Project, FeeSource, R"(#include <stdio.h>
#include <string.h>
#include <time.h>
int fee(int);
#define RUN(name) \
  if ((count == 1 || !strcmp(words[1], #name)) && !test_##name()) \
    failed = puts("FAIL " #name)
static int test_waits(void) {
  while (clock() < CLOCKS_PER_SEC * 0.6) {}
  return 1;
}
static int test_free_from(void) {
  return fee(49) == 5 && fee(51) == 0 && fee(50) == 0;
}
int main(int count, char **words) {
  int failed = 0;
  RUN(waits);
  RUN(free_from);
  return failed != 0;
}
)");
  EXPECT_EQ(Project.firstFix(Quick.str() + " --max-fixes=1"), FeeFix);
  EXPECT_GT(Project.counter("coverage.named-groups"), 0U);
}

TEST(TestSlice, OfAProgramBehindAScriptIsItsFailingCase) {
  Scenario Project;
  Project.write("test/run.sh", "exec \"$1\"\n");
  makeSuite(Project, SumSource.str() + FeeSource.str(),
            unityRunner({"fee(49) == 5", "fee(51) == 0", "fee(50) == 0",
                         "sum(60000000) == 180000000"}),
            "sh ${CMAKE_SOURCE_DIR}/test/run.sh $<TARGET_FILE:suite>");
  EXPECT_EQ(Project.firstFix(Quick.str() + " --max-fixes=1"), FeeFix);
  EXPECT_GT(Project.counter("coverage.abridged"), 0U);
  EXPECT_GT(Project.counter("slice.of-cases"), 0U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

TEST(TestSlice, OfCasesThatAreDataIsAllSinceTheLastOutput) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(), R"(#include <stdio.h>
int fee(int), sum(int);
static int holds(int total, int due) {
  return (total > 99 ? sum(total) : fee(total)) == due;
}
int main(void) {
  const int table[][2] = {{900000, 2700000}, {9000, 27000}, {49, 5},
                          {51, 0},           {50, 0}};
  int errors = 0;
  for (int row = 0; row < 5; ++row) {
    printf("## row %d\n", row);
    if (!holds(table[row][0], table[row][1]))
      errors += printf("row %d: the result failed\n", row);
  }
  return errors > 0;
}
)");
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-cases"), 1U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

TEST(TestSlice, OfATestThatExitsAtItsFailureIsItsLastStatements) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + FeeSource.str(), R"(#include <stdlib.h>
int fee(int), sum(int);
#define DEMAND(holds) if (!(holds)) exit(1)
int main(void) {
  DEMAND(sum(2000000) == 6000000);
  DEMAND(fee(50) == 0);
  DEMAND(fee(51) == 0);
  DEMAND(fee(49) == 5);
  DEMAND(fee(0) == 5);
  return 0;
}
)");
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-cases"), 1U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

TEST(TestSlice, DoesNotHideAFixThatActsBeforeIt) {
  Scenario Project;
  makeSuite(Project, SumSource.str() + R"(static int price = 5;
int configure(int total) {
  if (total > 50)
    price = 0;
  return 1;
}
int fee(int times) { return times * price; }
)",
            unityRunner({"configure(49) && fee(1) == 5", "configure(50)",
                         "sum(1) == 3", "sum(2) == 6", "sum(3) == 9",
                         "fee(1) == 0"}));
  EXPECT_THAT(Project.firstFix(Quick), HasSubstr("- if (total > 50)\n"));
  EXPECT_EQ(Project.counter("slice.of-cases"), 1U);
}

/// A program that reads a `total`, and goes on with those statements.
std::string readsTotal(StringRef Rest) {
  return "#include <stdio.h>\nint fee(int);\nint main(void) {\n"
         "  int total;\n  scanf(\"%d\", &total);\n" +
         Rest.str() + "}\n";
}

std::string printsFee() {
  return readsTotal("  printf(\"%d\\n\", fee(total));\n");
}

constexpr StringRef RunsScript =
    "sh ${CMAKE_SOURCE_DIR}/test/run.sh $<TARGET_FILE:suite>";

TEST(TestSlice, OfAScriptIsTheProcessThatItReports) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(status=0
for pair in 10:5 20:5 49:5 50:0 51:0 90:0; do
  [ "$(echo ${pair%:*} | "$1")" = ${pair#*:} ] ||
    { echo "FAILED: total ${pair%:*}"; status=1; }
done
exit $status
)sh");
  makeSuite(Project, FeeSource, printsFee(), RunsScript);
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
}

TEST(TestSlice, OfAScriptThatBlamesNoProcessIsAllOfThem) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(all=
for total in 49 50 51; do all=$all$(echo $total | "$1"); done
[ "$all" = 500 ]
)sh");
  makeSuite(Project, FeeSource, printsFee(), RunsScript);
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
  EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

TEST(TestSlice, OfACMakeScriptIsTheProcessBeforeItsError) {
  Scenario Project;
  Project.write("test/run.cmake", R"(message(STATUS "starting")
foreach(total 50 51 52 53 54 55 56 57 58 59)
  execute_process(COMMAND ${PROGRAM} ${total} OUTPUT_VARIABLE fee)
  if(NOT fee EQUAL 0)
    message(SEND_ERROR "${total} has a fee")
  endif()
  message(STATUS "done with ${total}")
endforeach()
)");
  makeSuite(Project, FeeSource, R"(#include <stdio.h>
#include <stdlib.h>
int fee(int);
int main(int count, char **arguments) {
  printf("%d", fee(atoi(arguments[count - 1])));
}
)",
            "${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:suite> "
            "-P ${CMAKE_SOURCE_DIR}/test/run.cmake");
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
}

TEST(TestSlice, AProcessIsJudgedByTheFilesThatItWrites) {
  Scenario Project;
  Project.write("test/run.sh", "echo 49 | \"$1\" && grep -qx 6 fee.txt\n");
  makeSuite(Project, FeeSource, readsTotal(R"(
  FILE *out = fopen("fee.txt", "w");
  fprintf(out, "%d\n", fee(total));
  return fclose(out);
)"),
            RunsScript);
  EXPECT_EQ(Project.firstFix("-v --patterns=replace-literal"),
            "- return 5;\n+ return 6;\n");
  if (StringRef(Project.Last.Err).contains("isolation by overlay"))
    EXPECT_GT(Project.counter("slice.rejected"), 0U);
}

TEST(TestSlice, AFixMayRunOnToWhatTheFailingScriptNeverReached) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(for pair in 10:5 49:5 0050:0 51:0; do
  [ "$(echo ${pair%:*} | "$1")" = ${pair#*:} ] ||
    { echo "FAILED: total ${pair%:*}"; exit 1; }
done
echo 60 | "$1" often
)sh");
  makeSuite(Project, FeeSource, R"(#include <stdio.h>
int fee(int);
int main(int count, char **arguments) {
  int total;
  scanf("%d", &total);
  for (int left = count > 1 ? 6000000 : 0; left > 0; --left)
    fee(total);
  printf("%d\n", fee(total));
}
)",
            RunsScript);
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
}

/// Prints a diff for each "TOTAL:FEE" that the program gets wrong.
std::string diffingScript(StringRef Pairs) {
  return "status=0\nfor pair in " + Pairs.str() + R"sh(; do
  echo ${pair#*:} >expected
  if ! said=$(echo ${pair%:*} | "$1" 2>&1 >actual) 2>/dev/null ||
     ! said=$(diff -u expected actual); then
    echo "FAILED: total ${pair%:*}"; echo "$said"; status=1
  fi
done
exit $status
)sh";
}

constexpr StringRef EveryLiteral =
    "-v --patterns=replace-literal --exhaustive --search=patterns";

TEST(TestSlice, AnOutputThatTheScriptsDiffRulesOutIsNotPutToIt) {
  Scenario Project;
  Project.write("test/run.sh", diffingScript("51:0 60:0 49:6 70:0 90:0"));
  makeSuite(Project, FeeSource, printsFee(), RunsScript);
  EXPECT_EQ(Project.firstFix(EveryLiteral), "- return 5;\n+ return 6;\n");
  EXPECT_THAT(Project.counter("slice.script-runs"), testing::AnyOf(1, 2));
}

TEST(TestSlice, ACrashGetsItsDiffFromTheFirstWrongOutput) {
  Scenario Project;
  Project.write("test/run.sh", diffingScript("51:0 60:0 40:700 70:0 90:0"));
  makeSuite(Project, R"(int fee(int total) {
  if (total > 50)
    return 0;
  return 700 / (total - 40);
}
)",
            printsFee(), RunsScript);
  EXPECT_THAT(Project.firstFix("-v --exhaustive --search=patterns "
                               "--patterns=replace-literal,off-by-one"),
              HasSubstr("+ return 700 / (total - 39);"));
  // One to get the diff, and those that it allows: 700 and -700.
  EXPECT_EQ(Project.counter("slice.script-runs"), 3U);
}

TEST(TestSlice, APatchThatCrashesByChanceDoesNotRuleOutItsOutput) {
  // Two patches give the right output, and one of them only when run alone.
  for (const auto [Unlucky, Right] : {std::pair(1, 41), std::pair(-1, 39)}) {
    Scenario Project;
    Project.write("test/run.sh", diffingScript("51:0 60:0 40:1 70:0 90:0"));
    makeSuite(Project, R"(int square(int);
int fee(int total) {
  if (total > 50)
    return 0;
  return square(total - 40);
}
)",
              printsFee() + format(R"(#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int square(int side) {{
  char path[4096] = "";
  readlink("/proc/self/fd/1", path, sizeof path - 1);
  if (!side || (side == {0} && strstr(path, "/actual")))
    abort();
  return side * side;
}
)",
                                   Unlucky),
              RunsScript);
    EXPECT_THAT(Project.firstFix("-v --patterns=replace-literal"),
                HasSubstr(format("+ return square(total - {0});", Right)));
    EXPECT_GT(Project.counter("slice.script-runs"), 0U);
    EXPECT_EQ(Project.counter("slice.rechecks"), 0U);
  }
}

TEST(TestSlice, APatchThatChangesAnAcceptedOutputIsNotPutToTheScript) {
  Scenario Project;
  Project.write("test/run.sh", diffingScript("10:5 30:0 49:5 51:0 90:0"));
  makeSuite(Project, FeeSource, printsFee(), RunsScript);
  Project.repair(EveryLiteral, /*Status=*/3);
  EXPECT_GT(Project.counter("slice.rejected-by-passing"), 0U);

  Project.write("test/run.sh", diffingScript("10:5 49:5 50:0 51:0 90:0"));
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_GT(Project.counter("slice.passing-processes"), 0U);
}

TEST(TestSlice, APatchThatMakesAnAcceptedProcessFailIsNotPutToTheScript) {
  Scenario Project;
  Project.write("test/run.sh", diffingScript("10:5 40:7 51:0 90:0"));
  makeSuite(Project, FeeSource, readsTotal(R"(
  const int due = fee(total);
  if (total != 40)
    printf("%d\n", due);
  return total == 40 ? due + 100 : total == 10 && due != 5;
)"),
            RunsScript);
  Project.repair(EveryLiteral, /*Status=*/3);
  EXPECT_GT(Project.counter("slice.rejected-by-passing"), 5U);
  EXPECT_LE(Project.counter("slice.script-runs"), 2U);
}

TEST(TestSlice, SparesTheScriptTheCombinationsToo) {
  Scenario Project;
  Project.write("test/run.sh", diffingScript("10:5 49:5 50:0 51:0 90:0"));
  makeSuite(Project, R"(int fee(int total) {
  int due = 5;
  if (total > 50)
    due = 0;
  if (total > 50)
    return due;
  return 5;
}
)",
            printsFee(), RunsScript);
  EXPECT_EQ(
      Project.firstFix("-v --patterns=relational-operator,replace-literal,"
                       "off-by-one,siblings"),
      FeeFix.str() + FeeFix.str());
  // Only the siblings that pass the slice go on to the script.
  EXPECT_GT(Project.counter("siblings.tried"), 0U);
  EXPECT_GT(Project.counter("slice.rejected"),
            Project.counter("siblings.tried"));
}

TEST(TestSlice, ALineThatStartsBeforeItsProcessBlamesThatProcess) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(status=0
for pair in 10:5 49:5 50:0 51:0 90:0; do
  printf 'checking %s ... ' $pair
  echo ${pair%:*} | "$1"
  [ $? = ${pair#*:} ] && echo OK || { echo FAILED; status=1; }
done
exit $status
)sh");
  makeSuite(Project, FeeSource, readsTotal(R"(
  return fee(total);
)"),
            RunsScript);
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_GT(Project.counter("slice.passing-processes"), 0U);
  // With the wrong process, the fix would show only in a later round.
  EXPECT_EQ(Project.counter("slice.rechecks"), 0U);
}

TEST(TestSlice, AnErrorThatTheScriptAcceptsIsNoFailure) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(status=0
for pair in 10:5 -1:9 49:5 50:0 51:0 90:0; do
  echo "checking $pair"
  echo ${pair%:*} | "$1"
  [ $? = ${pair#*:} ] && echo OK || { echo FAILED; status=1; }
done
exit $status
)sh");
  makeSuite(Project, FeeSource, readsTotal(R"(
  int due = fee(total);
  if (total < 0)
    puts("Failed to read the total");
  return total < 0 ? 9 : due;
)"),
            RunsScript);
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
  EXPECT_GT(Project.counter("slice.passing-processes"), 0U);
  EXPECT_EQ(Project.counter("slice.rechecks"), 0U);
}

TEST(TestSlice, AScriptThatReportsAtItsEndHasAcceptedNoneThatItQuotes) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(report=$(
  for pair in 6000:0 7000:0 -2000:6 8000:0 -1000:6; do
    echo ${pair#*:} >expected
    said=$(echo ${pair%:*} | "$1" | diff -u expected -) ||
      { echo "FAILED: total ${pair%:*}"; echo "$said"; }
  done)
echo "$report"
[ -z "$report" ]
)sh");
  makeSuite(Project, FeeSource, printsFee(), RunsScript);
  EXPECT_EQ(Project.firstFix("-v --patterns=replace-literal"),
            "- return 5;\n+ return 6;\n");
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
  // Else the fix would show only in a later round.
  EXPECT_EQ(Project.counter("slice.rechecks"), 0U);
}

TEST(TestSlice, AScriptThatStopsAtAnErrorJudgesOnlyAFewLikeIt) {
  Scenario Project;
  Project.write("test/run.sh", R"sh(number=0
for total in 51 60 70 49; do
  number=$((number + 1))
  said=$(echo $total | "$1") ||
    { echo "FAILED: case $number"; echo "$said"; exit 1; }
done
)sh");
  makeSuite(Project, FeeSource, readsTotal(R"(
  const int due = fee(total);
  printf("%d is due\n", due);
  return due != (total < 50 ? 6 : 0);
)"),
            RunsScript);
  EXPECT_EQ(Project.firstFix(EveryLiteral), "- return 5;\n+ return 6;\n");
  EXPECT_EQ(Project.counter("slice.of-a-process"), 1U);
  // Two waves, and the right output if they lack it.
  EXPECT_LE(Project.counter("slice.script-runs"), 7U);
}

TEST(Schema, IsNotBuiltAgainForARetry) {
  Scenario Project;
  Project.makeLibrary("steps.c", "int steps(int);\n", R"(int steps(int n) {
  int count = 0;
  for (int left = n; left > 0; left -= 2)
    count += 1;
  return count;
}
)",
                      {"steps(4) == 4 && steps(3) == 3"});
  Project.repair("-v --max-fixes=1");
  EXPECT_GT(Project.counter("single.retries"), 0U);
  EXPECT_GT(Project.counter("schema.builds-reused"), 0U);
}

TEST(Coverage, IsNotBuiltForUnitsThatOnlyRegisterThemselves) {
  Scenario Project;
  Project.write("src/registry.cpp", R"(int (*rules[4])(int);
int enter(int slot, int (*rule)(int)) { return !(rules[slot] = rule); }
)");
  for (const char *Slot : {"0", "1", "2", "3"})
    Project.write(format("src/rule{0}.cpp", Slot),
                  "int enter(int, int (*)(int));\nstatic " + FeeSource.str() +
                      format("static int entered = enter({0}, fee);\n", Slot));
  Project.write("test/suite.cpp", R"(extern int (*rules[4])(int);
int main() { return rules[2](49) != 5 || rules[2](51) || rules[2](50); }
)");
  Project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(rules CXX)
enable_testing()
file(GLOB sources src/*.cpp)
add_library(rules SHARED ${sources})
add_executable(suite test/suite.cpp)
target_link_libraries(suite rules)
add_test(NAME all COMMAND suite)
)");
  Project.check("cmake -S . -B build -G Ninja "
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmake --build build");
  Project.repair(Quick);
  EXPECT_THAT(Project.Last.Out, HasSubstr("src/rule2.cpp:3:"));
  EXPECT_EQ(Project.counter("coverage.idle-units"), 4U);
}

TEST(Resume, JudgesNothingTwiceUntilAFileChanges) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, FeeChecks);
  const auto Screened = [&](StringRef More = "") {
    EXPECT_EQ(Project.firstFix(Quick.str() + More.str()), FeeFix);
    return Project.counter("screen.candidates");
  };
  EXPECT_GT(Screened(), 0U);
  EXPECT_EQ(Screened(), 0U);
  EXPECT_GT(Project.counter("plain.confirmations"), 0U);
  EXPECT_GT(Screened(" --resume=false"), 0U);
  Project.write("test/data.txt", "Any test may read this.\n");
  EXPECT_GT(Screened(), 0U);
}

TEST(Resume, FollowsDataOutsideTheTree) {
  Scenario Project;
  // The first check fails for any table, so each run starts alike.
  makeSuite(Project, FeeSource, R"(#include <stdio.h>
int fee(int);
int main(int count, char **words) {
  FILE *table = fopen(words[1], "r");
  int total, wanted;
  while (fscanf(table, "%d %d", &total, &wanted) == 2)
    if (fee(total) != wanted)
      return 1;
  return 0;
}
)",
            "suite ${CMAKE_BINARY_DIR}/fees.txt");
  Project.write("build/fees.txt", "50 0  50 5");
  Project.repair(Quick, 3);
  Project.write("build/fees.txt", "50 0  49 5  51 5");
  EXPECT_EQ(Project.firstFix(Quick), "- if (total > 50)\n+ if (total == 50)\n");
  Project.write("build/fees.txt", "50 0  49 5  51 0");
  EXPECT_EQ(Project.firstFix(Quick), FeeFix);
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
  EXPECT_GT(Project.counter("cache.verdicts-reused"), 0U);
  Project.makeProgram(Code, {{"49", "5"}, {"50", "0"}, {"51", "5"}});
  EXPECT_EQ(Project.firstFix(Flags), "- if (total > 50)\n+ if (total == 50)\n");
}

TEST(Workers, DoNotChangeTheFixesOrTheirBehaviour) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource,
                      {"fee(50) == 0", "fee(49) == 5", "fee(51) == 0",
                       "fee(3) == 5 && fee(90) == 0", "fee(0) == 5"});
  const auto FixesWith = [&](StringRef Workers) {
    return *Project.repair("--resume=false " + Workers.str()).get("fixes");
  };
  const llvm::json::Value Alone = FixesWith("-j1");
  EXPECT_THAT(Project.read("../report.json"), HasSubstr("behaviour"));
  EXPECT_TRUE(FixesWith("-j4") == Alone);
}

TEST(Workers, ThatShareTheLinesOfAFileMakeTheSameCandidates) {
  Scenario Project;
  std::string Source = "int fee(int total) {\n", Lines;
  for (unsigned Line = 2; Line < 18; ++Line) {
    Source += format("  total += total > {0};\n", Line);
    Lines += format(" --at=src/lib.c:{0}", Line);
  }
  makeSuite(Project, Source + "  return total;\n}\n",
            "int fee(int);\nint main(void) { return fee(50); }\n");
  const auto CandidatesWith = [&](StringRef Workers) {
    Project.repair(
        Workers.str() +
            " --dry-run --patterns=replace-variable,relational-operator" +
            Lines,
        3);
    return Project.Last.Out;
  };
  const std::string Alone = CandidatesWith("-j1");
  EXPECT_THAT(Alone, HasSubstr("total >= 17"));
  EXPECT_EQ(CandidatesWith("-j4"), Alone);
}

} // namespace
} // namespace repair::test
