// The C++ frameworks are run in testing/FrameworksTest.cpp, which builds them.
#include "diagnose/Failures.h"

#include "harness/Folder.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = FailureKind;

class Failures : public testing::Test {
protected:
  TestFailure read(StringRef Output, Outcome Result = Outcome::Failed,
                   const repair::Test &Failed = {.Name = "t"}) const {
    return readFailure(Failed,
                       {.Result = Result,
                        .Output = Output.str(),
                        .StdoutBytes = Output.size()},
                       Paths, Sources);
  }

  /// Builds the test with `src/calc.c`, and reads what it does.
  TestFailure run(StringRef Code, StringRef Flags = "",
                  StringRef Compiler = "cc") const {
    Project.write("src/calc.c", "#include <stdlib.h>\n"
                                "int calc(int x) {\n"
                                "  int *p = (int *)calloc(1, sizeof *p);\n"
                                "  int y = x == 2 ? p[x - 1] : 0;\n"
                                "  if (x != 3) free(p);\n"
                                "  return x == 4 ? *(volatile int *)0 : y;\n"
                                "}\n");
    Project.write("test/t.c", "int calc(int);\n" + Code.str());
    Project.check(format("mkdir -p build && cd build && "
                         "{0} -g ../test/t.c ../src/calc.c {1}",
                         Compiler, Flags));
    return rerun("");
  }
  TestFailure rerun(StringRef Arguments) const {
    const ProcessResult Ran =
        Project.shell("exec build/a.out " + Arguments.str());
    return read(Ran.Out + Ran.Err, Ran.End == Ending::Signalled
                                       ? Outcome::Crashed
                                       : Outcome::Failed);
  }

  /// "kind file:line expected|actual".
  static std::string fieldsOf(const TestFailure &Failed) {
    constexpr StringRef Kinds[] = {"check", "exception", "crash", "sanitizer",
                                   "hang",  "exit",      "build"};
    return format("{0} {1}:{2} {3}|{4}", Kinds[static_cast<int>(Failed.Kind)],
                  Failed.Where.File, Failed.Where.Line,
                  Failed.ExpectedValue.value_or("?"),
                  Failed.ActualValue.value_or("?"));
  }

  Folder Project;
  SourceFiles Sources{Project.path()};
  ProjectPaths Paths{Project.path(),
                     {"src/calc.c", "stdlib.h", "test/a b.c", "test/t.c"}};
};

TEST_F(Failures, LeaveOutACounterThatWasOverwritten) {
  EXPECT_EQ(read("scan  9%\b\b\b10%\b\b\b99%\n").Message, "scan 99%");
}

TEST_F(Failures, OfCmocka) {
  EXPECT_EQ(fieldsOf(run(R"(#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
static void wrong(void **s) { assert_int_equal(1, calc(1)); }
static void crashes(void **s) { calc(4); }
int main(int argc, char **argv) {
  const struct CMUnitTest all[] = {argc > 1 ? (struct CMUnitTest)cmocka_unit_test(crashes)
                                            : (struct CMUnitTest)cmocka_unit_test(wrong)};
  return cmocka_run_group_tests(all, 0, 0);
})",
                         "-lcmocka")),
            "check test/t.c:6 0x1|0");
  EXPECT_EQ(rerun("crash").Kind, Kind::Crash);
}

TEST_F(Failures, OfCheck) {
  EXPECT_EQ(fieldsOf(run(R"(#include <check.h>
START_TEST(wrong) { ck_assert_int_eq(calc(1), 1); } END_TEST
START_TEST(crashes) { calc(4); } END_TEST
int main(int argc, char **argv) {
  Suite *s = suite_create("calc");
  TCase *c = tcase_create("core");
  tcase_add_test(c, argc > 1 ? crashes : wrong);
  suite_add_tcase(s, c);
  SRunner *r = srunner_create(s);
  srunner_run_all(r, CK_NORMAL);
  return srunner_ntests_failed(r);
})",
                         "-lcheck_pic -lsubunit -lm")),
            "check test/t.c:3 1|0");
  EXPECT_EQ(fieldsOf(rerun("crash")), "crash test/t.c:4 ?|?");
}

TEST_F(Failures, OfAssertACrashAndAnUncaughtException) {
  const TestFailure Asserted = run(R"(#include <cassert>
#include <stdexcept>
int main(int argc, char **argv) {
  assert(argc > 1 || calc(1) == 1);
  return argc == 2 ? calc(4) : throw std::range_error("too far");
})",
                                   "", "c++");
  EXPECT_EQ(fieldsOf(Asserted), "check test/t.c:5 ?|?");
  EXPECT_THAT(Asserted.Message, HasSubstr("calc(1) == 1"));
  EXPECT_EQ(fieldsOf(rerun("1")), "crash :0 ?|?");
  const TestFailure Thrown = rerun("1 2");
  EXPECT_EQ(Thrown.Kind, Kind::Exception);
  EXPECT_THAT(Thrown.Message,
              AllOf(HasSubstr("std::range_error"), HasSubstr("too far")));
}

TEST_F(Failures, OfSanitizers) {
  const TestFailure Overflow = run(
      "int main(int argc, char **argv) {\n"
      "  return argc > 1 ? argc + 2147483647 : calc(2);\n}",
      "-fsanitize=address,signed-integer-overflow -fno-sanitize-recover=all");
  EXPECT_EQ(fieldsOf(Overflow), "sanitizer src/calc.c:4 ?|?");
  EXPECT_THAT(Overflow.Message, HasSubstr("heap-buffer-overflow"));
  EXPECT_THAT(Overflow.Frames,
              ElementsAre(Location{"src/calc.c", 4}, Location{"test/t.c", 3}));
  EXPECT_EQ(fieldsOf(rerun("1")), "sanitizer test/t.c:3 ?|?");
}

/// Debian has no Unity, and the others are at home in no framework.
TEST_F(Failures, OfACaseWithAHeadingAreWhatItPrintedBeforeItsVerdict) {
  EXPECT_EQ(
      read("TEST add\n\nTEST invert\nat 3 it is -2, not 2\n\nFAIL invert\n"
           "\nTEST square\n1 2 3\n")
          .Message,
      "FAIL invert\nat 3 it is -2, not 2");
  EXPECT_EQ(read("ok add\nFAIL invert\nat 3 it is -2\nok square\n").Message,
            "FAIL invert\nat 3 it is -2");
}

TEST_F(Failures, OfText) {
  const std::pair<std::string, StringRef> Samples[] = {
      {"test/t.c:3:test_a:PASS\n"
       "test/t.c:9:test_b:\033[41mFAIL\033[0m: Expected 1 Was 0. A remark\n",
       "check test/t.c:9 1|0"},
      {"t.c:9:test_b:FAIL: Expected 'a Was b. c' Was 'd. e'",
       "check test/t.c:9 'a Was b. c'|'d. e'"},
      {"t.c:9:test_b:FAIL", "check test/t.c:9 ?|?"},
      {"t.c:2: ok\nFAIL ../test/t.c:7: expected 3, got 4\n1 failed",
       "check test/t.c:7 3|4"},
      {"* Detail of failure:\n/ci/test/t.c(12): a == b\n"
       "  Expected: 1\n  Actual  : 2\n",
       "check test/t.c:12 1|2"},
      {"t.c:4(A::b): failed\nExpected: \n\nActual: \nx\ny\n\n___",
       "check test/t.c:4 |x\ny"},
      {"t.c:4: failed\nGot:\n1\nExpected:\n2\n\n1 of 9",
       "check test/t.c:4 2|1"},
      {"t.c:5: check failed: r.ok()", "check test/t.c:5 ?|?"},
      {"starting\nt.c:42: the array is too short\n", "check test/t.c:42 ?|?"},
      {Project.path("test/a b.c") + ":4: failed", "check test/a b.c:4 ?|?"},
      {"/usr/include/stdlib.h:4: failed", "exit :0 ?|?"},
      {"[pass] a\n[fail] b: expected 1 but got 2\n[pass] c", "exit :0 1|2"},
      {"Assertion failed in t.c at line 7\nExpected:\n1\n\nActual:\n0\n",
       "check test/t.c:7 1|0"},
      {"check failed: file t.c, line 12", "check test/t.c:12 ?|?"},
      {"t.c line 5: expected 1 but got 2", "check test/t.c:5 1|2"},
      {"failed to read t.c at line end", "exit :0 ?|?"},
      {"Assertion failed: x (t.c: main: 8)", "check test/t.c:8 ?|?"},
      {"t.c:3: Failure\nExpected equality of these values:\n  2\n  f()\n"
       "    Which is: 1",
       "check test/t.c:3 2|1"},
      {"t.c:3: Failure\nExpected equality of these values:\n  f()\n"
       "    Which is: 2\n  g()\n    Which is: 1",
       "check test/t.c:3 ?|?"},
      {"t.c:3: Failure\nExpected: (a) < (b), actual: 3 vs 2",
       "check test/t.c:3 ?|?"},
      {"unknown file: Failure\n"
       "C++ exception with description \"x\" thrown in the test body.",
       "exception :0 ?|?"}};
  for (const auto &[Output, Fields] : Samples)
    EXPECT_EQ(fieldsOf(read(Output)), Fields) << Output;
  EXPECT_EQ(read("t.c:3: failed", Outcome::TimedOut).Kind, Kind::Hang);
}

TEST(Places, MayHaveTheirLineBelowTheFile) {
  const std::vector<PrintedPlace> Found =
      placesIn("Assertion failed\n  File: test/t.c\n  Line: 21\n");
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found.front().Path, "test/t.c");
  EXPECT_EQ(Found.front().Line, 21U);
}

TEST_F(Failures, OfCasesAreTheFirstDifference) {
  const repair::Test Case{.Name = "c", .Stdout = "a\nb\n"};
  const auto Difference = [&](StringRef Output) {
    return fieldsOf(read(Output, Outcome::Failed, Case));
  };
  EXPECT_EQ(Difference("a  \r\nc\nd"), "check :0 b|c");
  EXPECT_EQ(Difference("a\nb\nc"), "check :0 |c");
  EXPECT_EQ(Difference("a\nb\n[...]\nz"), "check :0 ?|?");
  const TestResult WithStderr{
      .Result = Outcome::Failed, .Output = "a\nwarning\n", .StdoutBytes = 2};
  EXPECT_EQ(fieldsOf(readFailure(Case, WithStderr, Paths, Sources)),
            "check :0 b|");
}

TEST_F(Failures, OfABuildAreItsFirstError) {
  Project.write("src/new.h", "#warning first\nint f(void) { return lost; }\n");
  Project.write("src/calc.c", "#include \"new.h\"\nint g = gone;\n");
  const TestFailure Failed =
      readBuildFailure(Project.shell("cc -c $PWD/src/calc.c").Err, Paths);
  EXPECT_EQ(fieldsOf(Failed), "build src/new.h:2 ?|?");
  EXPECT_THAT(Failed.Message, HasSubstr("lost"));
}

TEST_F(Failures, TakeATracedStackOnlyIfItIsTheirs) {
  const std::vector<Location> Stack = {{"src/calc.c", 6}, {"test/t.c", 3}};
  TestFailure Check = read("t.c:2: failed"), Crash = read("", Outcome::Crashed);
  addTracedStack(Check, Stack);
  addTracedStack(Crash, Stack);
  EXPECT_EQ(fieldsOf(Check), "check test/t.c:2 ?|?");
  EXPECT_EQ(fieldsOf(Crash), "crash src/calc.c:6 ?|?");
  EXPECT_EQ(Crash.Frames, Stack);
}

TEST_F(Failures, OfAnyOutputAreSmallAndInTheProject) {
  constexpr StringRef Pieces[] = {"t.c:3",
                                  ": Failure",
                                  "\n",
                                  "\n",
                                  ": FAILED:",
                                  " ERROR: ",
                                  ":FAIL",
                                  ":F:",
                                  "Expected ",
                                  " Was ",
                                  " == ",
                                  "(",
                                  ")",
                                  "\"",
                                  "é",
                                  "\033[",
                                  "    #0 ",
                                  "<TestCase>",
                                  "<Expression success=\"false\">",
                                  "<Exception>",
                                  " got ",
                                  "[  ERROR   ] --- ",
                                  "error: in \"",
                                  "ERROR: AddressSanitizer: "};
  std::mt19937 Random(1); // NOLINT(*-random-generator-seed, cert-*)
  for (unsigned Round = 0; Round < 2000; ++Round) {
    std::string Output;
    for (size_t Count = Round % 500 ? Random() % 12 : 400'000; Count--;)
      Output += Pieces[Random() % std::size(Pieces)];
    const TestFailure Failed = read(Output);
    ASSERT_LE(Failed.Message.size(), LongestFailureText);
    ASSERT_LE(Failed.ActualValue.value_or("").size(), LongestFailureText);
    ASSERT_THAT(Failed.Where.File, testing::AnyOf("", "test/t.c"));
  }
}

} // namespace
} // namespace repair::test
