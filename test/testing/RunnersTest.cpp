// CTest and Meson, checked against the real ones.

#include "support/Parallel.h"
#include "testing/Measured.h"
#include "testing/frameworks/Xml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include <thread>

namespace repair::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

/// `sh(NAME SCRIPT PROPERTIES...)` registers a shell script.
void configureScripts(const Measured &Sample, StringRef Body) {
  Sample.write("unit.c", "int main(void) { return 0; }\n");
  Sample.configure(R"(add_executable(unit unit.c)
function(sh name script)
  add_test(NAME ${name} COMMAND sh -c "${script}")
  set_tests_properties(${name} PROPERTIES LABELS sh ${ARGN})
endfunction()
)" + Body.str());
}

constexpr StringRef RuleLists = R"(
sh(plain "true")
sh(status "exit 3")
sh(signal "kill -SEGV $$")
sh(will-fail "false" WILL_FAIL ON)
sh(will-fail-not "true" WILL_FAIL ON)
sh(will-fail-signal "kill -SEGV $$" WILL_FAIL ON)
sh(pass-regex "echo good >&2 && false" PASS_REGULAR_EXPRESSION "^go+d")
sh(pass-regex-absent "echo bad" PASS_REGULAR_EXPRESSION good)
sh(pass-regex-signal "echo good && kill -SEGV $$" PASS_REGULAR_EXPRESSION good)
sh(both "echo good bad" PASS_REGULAR_EXPRESSION good FAIL_REGULAR_EXPRESSION bad)
sh(inverted-regex "echo bad" FAIL_REGULAR_EXPRESSION bad WILL_FAIL ON)
sh(skip-code "exit 77" SKIP_RETURN_CODE 77 WILL_FAIL ON)
sh(skip-regex "echo later && false" SKIP_REGULAR_EXPRESSION later)
sh(disabled "false" DISABLED ON)
sh(timeout "sleep 100" TIMEOUT 0.3)
sh(required "true" REQUIRED_FILES absent)
sh(folder "test -f unit.c" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
sh(no-folder "true" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/absent)
sh(variable "test $A = x:1" ENVIRONMENT A=1
   ENVIRONMENT_MODIFICATION A=path_list_prepend:x)
sh(reset "test $A = 1" ENVIRONMENT A=1 ENVIRONMENT_MODIFICATION A=reset:)
sh(uses "test -f made" FIXTURES_REQUIRED F)
sh(makes "touch made" FIXTURES_SETUP F)
sh(removes "rm made" FIXTURES_CLEANUP F)
sh(breaks "false" FIXTURES_SETUP G)
sh(prevented "true" FIXTURES_REQUIRED G)
sh(second "test -f first" DEPENDS first)
sh(first "touch first && false")
sh(writes "touch unsaid")
sh(reads "test -f unsaid")
add_test(NAME missing COMMAND no-such-program)
add_test(NAME program COMMAND unit)
add_test(NAME wrapped COMMAND env $<TARGET_FILE:unit>))";

TEST(CTest, LeavesOutATestThatOnlyBuildsAnothersProgram) {
  Measured Sample;
  Sample.write("unit.c", "int main(void) { return 1; }\n");
  Sample.configure(R"(add_executable(unit unit.c)
add_test(NAME builds COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target unit)
add_test(NAME runs COMMAND unit)
set_tests_properties(runs PROPERTIES DEPENDS builds))");
  Sample.check("cmake --build build");
  Sample.measure();
  EXPECT_EQ(Sample.failing(), Names{"runs"});
  EXPECT_EQ(Sample.passing(), Names{});
  EXPECT_TRUE(Sample.test("runs").Direct);
}

TEST(CTest, VerdictsEqualItsOwn) {
  Measured Sample;
  configureScripts(Sample, RuleLists);
  Sample.check("cmake --build build");
  Sample.measure();

  const std::string Output =
      Sample.shell("ctest --test-dir build --output-junit junit.xml").Out;
  Names Passed, Failed;
  const std::string Report = Sample.read("build/junit.xml");
  for (const StringRef Element : suite::xmlSplit(Report, "testcase")) {
    const std::string Name = suite::xmlAttribute(Element, "name");
    if (suite::xmlAttribute(Element, "status") == "run")
      Passed.push_back(Name);
    if (StringRef(Output)
            .split("tests FAILED:")
            .second.contains("- " + Name + " ("))
      Failed.push_back(Name);
  }
  EXPECT_GT(Passed.size(), 10U);
  EXPECT_THAT(Sample.passing(), UnorderedElementsAreArray(Passed));
  EXPECT_THAT(Sample.failing(), UnorderedElementsAreArray(Failed));
  EXPECT_EQ(Sample.outcome("timeout"), Outcome::TimedOut);

  EXPECT_TRUE(Sample.run({"uses"}).passed());
  EXPECT_TRUE(Sample.run({"reads"}).passed());
  EXPECT_TRUE(Sample.test("program").Direct);
  EXPECT_FALSE(Sample.test("wrapped").Direct);
  EXPECT_THAT(Sample.test("wrapped").Programs, ElementsAre(0));
  EXPECT_THAT(Sample.test("plain").Programs, IsEmpty());
}

TEST(CTest, ATestStartsOnlyTheProgramsThatItsPathsCanMean) {
  const std::pair<StringRef, bool> Paths[] = {
      {"./unit", true},      {"../build/unit --all", true},
      {"/unit", true},       {"%s/unit", true},
      {"$BIN/unit", true},   {"${BIN}/unit", true},
      {"./unit.txt", false}, {"/home/someone/unit 2/a.c", false},
      {"unit", false},       {"https://example.org/team/unit", false}};
  Measured Sample;
  std::string Tests;
  for (const auto [Index, Path] : llvm::enumerate(Paths)) {
    Sample.write(format("t{0}.c", Index),
                 "const char *path = \"" + Path.first.str() +
                     "\";\nint main(void) { return !*path; }\n");
    Tests +=
        format("add_executable(t{0} t{0}.c)\nadd_test(t{0} t{0})\n", Index);
  }
  configureScripts(Sample, Tests);
  Sample.measure();
  for (const auto [Index, Path] : llvm::enumerate(Paths))
    EXPECT_NE(Sample.test(format("t{0}", Index)).Direct, Path.second)
        << Path.first.str();
}

TEST(CTest, LocksHoldAcrossSandboxes) {
  Measured Sample;
  configureScripts(Sample, "sh(locked true RESOURCE_LOCK port)\n"
                           "sh(serial true RUN_SERIAL ON)");
  Sample.measure();
  for (const StringRef Name : {"locked", "serial"}) {
    EXPECT_FALSE(Sample.test(Name).Direct);
    std::atomic<int> Inside = 0, Overlaps = 0;
    const auto Linger = [&](Command &) {
      Overlaps += ++Inside > 1;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      --Inside;
    };
    must(parallelFor(4, 4, [&](size_t, unsigned) -> Error {
      const auto Box = TRY(Sample.Space->sandbox(Sample.Space->baseline()));
      return Sample.Tests->run(*Box, Sample.id(Name), {}, Linger).takeError();
    }));
    EXPECT_EQ(Overlaps, 0);
  }
}

TEST(CTest, OptionsSelectAndLimitTests) {
  Measured Sample;
  configureScripts(Sample, R"(sh(good true)
sh(bad false)
sh(sleeps "sleep 100")
sh(eats "tail /dev/zero")
sh(prints yes))");
  Sample.Opts.Tests = "^(good|bad|sleeps)$";
  Sample.Opts.ExcludeTests = "eep";
  Sample.measure();
  EXPECT_EQ(Sample.Tests->tests().size(), 2U);

  Sample.Opts.Tests = "(";
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("--tests='('"));
  Sample.Opts.Tests = "nothing";
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("none of the 5 tests"));

  Sample.Opts.Tests = "eats|prints";
  Sample.Opts.MemoryLimitMiB = 64;
  Sample.measure();
  EXPECT_EQ(Sample.outcome("eats"), Outcome::OutOfMemory);
  EXPECT_EQ(Sample.outcome("prints"), Outcome::TooMuchOutput);

  Sample.Opts.Tests = "sleeps";
  Sample.Opts.ExcludeTests = "";
  EXPECT_THAT(errorOf(Sample.tryMeasure(Deadline().within(Seconds(0.3)))),
              HasSubstr("ran out in the first run of the tests, at 'sleeps'"));
  Sample.Opts.TestTimeout = Seconds(0.2);
  Sample.measure();
  EXPECT_EQ(Sample.outcome("sleeps"), Outcome::TimedOut);
}

TEST(CTest, ASuiteThatCannotFitSaysSoBeforeTheLimit) {
  Measured Sample;
  configureScripts(Sample, "foreach(n RANGE 999)\nsh(t${n} \"sleep 0.5\")\n"
                           "endforeach()");
  EXPECT_THAT(errorOf(Sample.tryMeasure(Deadline().within(Seconds(120)))),
              HasSubstr("one run of the tests needs about"));

  Sample.write("build/Testing/Temporary/CTestCostData.txt", "t0 1 900\n---\n");
  Sample.Space.reset();
  EXPECT_THAT(errorOf(Sample.tryMeasure(Deadline().within(Seconds(600)))),
              HasSubstr("needs about 900 s"));
}

TEST(CTest, TheRepeatsOfASlowFailureCanWait) {
  Measured Sample;
  configureScripts(Sample, "sh(good true)");
  Sample.measure();
  const std::string Switch = Sample.Space->scratchDir() + "/passes";
  Sample.Opts.TestCmds = {"sleep 1; test -e " + Switch};
  Progress Quiet;
  Sample.Tests = must(Suite::discover(*Sample.Space, Sample.Opts, {}, Quiet));
  Sample.Before = must(Sample.Tests->measure(Extent::Quick, {}, Quiet));
  EXPECT_EQ(Sample.failing(), Sample.Opts.TestCmds);

  Sample.check("touch " + Switch);
  EXPECT_FALSE(must(Sample.Tests->repeatSlowFailures({}, Quiet)));
  Sample.Before = must(Sample.Tests->measure(Extent::Quick, {}, Quiet));
  EXPECT_THAT(Sample.failing(), IsEmpty());
  EXPECT_EQ(Sample.flaky(), Sample.Opts.TestCmds);
}

TEST(CTest, FailedFromSparesTheTestsThatPassed) {
  Measured Sample;
  configureScripts(Sample, "sh(good true)\nsh(bad false)\nsh(spared false)\n"
                           "sh(new true)");
  const auto Report = [&](StringRef Failed, StringRef Passed) {
    Sample.write(
        "junit.xml",
        format("<testsuite><testcase name=\"{0}\"><failure/></testcase>"
               "<testcase name=\"{1}\" time=\"70\"/></testsuite>",
               Failed, Passed));
  };
  Sample.Opts.FailedFrom = Sample.path("junit.xml");
  Report("bad", "spared");
  Sample.measure();
  EXPECT_THAT(Sample.failing(), ElementsAre("bad"));
  EXPECT_THAT(Sample.passing(), ElementsAre("good", "spared", "new"));
  EXPECT_GT(Sample.Tests->command(Sample.id("spared")).Limit.Wall,
            Seconds(140));

  Sample.Opts.ExcludeTests = "bad";
  Report("good", "spared");
  Sample.measure();
  EXPECT_THAT(Sample.failing(), ElementsAre("spared"));

  Report("other", "suite");
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("same suite"));
  Sample.write("junit.xml", "{}");
  EXPECT_THAT(errorOf(Sample.tryMeasure()), HasSubstr("names no test"));
}

TEST(Meson, VerdictsEqualItsOwn) {
  Measured Sample;
  Sample.write("unit.c", "int main(void) { return 0; }\n");
  Sample.write("meson.build", R"(project('sample', 'c')
test('program', executable('unit', 'unit.c'))
sh = find_program('sh')
test('status', sh, args: ['-c', 'false'])
test('skip', sh, args: ['-c', 'exit 77'])
test('should-fail', sh, args: ['-c', 'false'], should_fail: true)
test('should-fail-not', sh, args: ['-c', 'true'], should_fail: true)
test('should-fail-signal', sh, args: ['-c', 'kill -SEGV $$'], should_fail: true)
test('hard-error', sh, args: ['-c', 'exit 99'], should_fail: true)
test('variable', sh, args: ['-c', 'test $A = 1'], env: {'A': '1'})
test('folder', sh, args: ['-c', 'test -f unit.c'], workdir: meson.source_root())
test('tap', sh, args: ['-c', 'echo 1..1; echo not ok 1'], protocol: 'tap')
)");
  Sample.check("meson setup build");
  Sample.measure();

  Sample.shell("meson test -C build");
  Names Passed, Failed;
  const std::string Log = Sample.read("build/meson-logs/testlog.json");
  for (const StringRef Line : llvm::split(StringRef(Log).trim(), '\n')) {
    const llvm::json::Value Value = must(llvm::json::parse(Line));
    const StringRef Result = *Value.getAsObject()->getString("result");
    StringRef Name = *Value.getAsObject()->getString("name");
    Name.consume_front("sample:");
    if (Result != "SKIP")
      (Result == "OK" || Result == "EXPECTEDFAIL" ? Passed : Failed)
          .push_back(Name.str());
  }
  EXPECT_GT(Failed.size(), 3U);
  EXPECT_THAT(Sample.passing(), UnorderedElementsAreArray(Passed));
  EXPECT_THAT(Sample.failing(), UnorderedElementsAreArray(Failed));
  EXPECT_TRUE(Sample.test("program").Direct);
}

} // namespace
} // namespace repair::test
