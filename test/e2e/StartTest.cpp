// A run starts from the failure, and leaves what it can of the build and the
// suite for later.

#include "e2e/Scenario.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Start : public testing::Test {
protected:
  /// The fee library with tests `t0`, which passes, and `t1`, which fails.
  /// `First` comes ahead of them in the CMakeLists.txt.
  void configure(StringRef First, StringRef Generator = "Ninja") {
    writeSources();
    Project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(fee C)
enable_testing()
add_library(fee src/fee.c)
function(unit name)
  add_executable(${name} test/${name}.c)
  target_link_libraries(${name} fee)
  add_test(NAME ${name} COMMAND ${name})
endfunction()
)" + First.str() + "\nunit(t0)\nunit(t1)\n");
    Project.check(format("cmake -S . -B build -G '{0}' "
                         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                         Generator));
  }

  void build(StringRef First) {
    configure(First);
    Project.check("ninja -C build");
  }

  void writeSources() {
    Project.write("src/fee.c", FeeSource);
    writeUnit("t0", FeeChecks[0]);
    writeUnit("t1", FeeChecks[1]);
  }

  void writeUnit(StringRef Name, StringRef Check) {
    Project.write(
        format("test/{0}.c", Name),
        format("int fee(int);\nint main(void) {{ return !({0}); }\n", Check));
  }

  /// Has CTest's log say that `t1` failed and that a test passed slowly.
  void recordAsSlow(StringRef Name, unsigned Time) {
    Project.shell("ctest --test-dir build -R '^t1$'");
    constexpr StringRef Log = "build/Testing/Temporary/LastTest.log";
    Project.write(Log, Project.read(Log) +
                           format("<end of output>\nTest time = {0} sec\n---\n"
                                  "Test Passed.\n\"{1}\" end time: now\n",
                                  Time, Name));
  }

  void run(StringRef Arguments, int Status) {
    Project.Last = Project.shell(
        format("clang-repair {0} -p build --report=../report.json "
               "--events=../events",
               Arguments));
    EXPECT_EQ(Project.Last.Code, Status)
        << Project.Last.Out << Project.Last.Err;
    readReport();
  }
  void localize() { run("localize", 0); }
  void repair(int Status, StringRef More = "") {
    run("--patterns=relational-operator " + More.str(), Status);
  }

  void readReport() {
    Report =
        *must(llvm::json::parse(Project.read("../report.json"))).getAsObject();
  }

  std::vector<std::string> each(StringRef List, StringRef Field = "") const {
    std::vector<std::string> Values;
    if (const llvm::json::Array *Items = Report.getArray(List))
      for (const llvm::json::Value &Item : *Items)
        Values.emplace_back(Field.empty()
                                ? *Item.getAsString()
                                : *Item.getAsObject()->getString(Field));
    return Values;
  }
  std::vector<std::string> failures() const { return each("failures", "test"); }
  int64_t passing() const {
    return *Report.getObject("tests")->getInteger("passing");
  }

  void expectDiagnosisOfT1() const {
    EXPECT_THAT(failures(), ElementsAre("t1"));
    EXPECT_THAT(each("suspects", "file"), Contains("src/fee.c"));
  }

  Scenario Project;
  llvm::json::Object Report;
};

constexpr StringRef Sleeper = "add_test(NAME slow COMMAND sleep 600)";

TEST_F(Start, ASlowTestDoesNotHoldUpTheDiagnosis) {
  build(Sleeper);
  for (const StringRef Jobs : {"-j1", "-j4"}) {
    run("localize " + Jobs.str(), 0);
    expectDiagnosisOfT1();
    EXPECT_EQ(passing(), 1);
    EXPECT_THAT(each("skipped"), ElementsAre(HasSubstr("'slow'")));
  }

  recordAsSlow("slow", 900);
  repair(3);
  expectDiagnosisOfT1();
  EXPECT_THAT(each("fixes", "diff"), IsEmpty());
  EXPECT_THAT(each("skipped"), Contains(HasSubstr("src/fee.c:2")));
}

TEST_F(Start, DeferredTestsHaveTheLastWordOnAFix) {
  writeUnit("late", "fee(0) == 5");
  build("unit(late)");
  recordAsSlow("late", 20);
  repair(1);
  EXPECT_THAT(each("fixes", "diff"), Contains(HasSubstr("total >= 50")));
  EXPECT_EQ(passing(), 2);
  EXPECT_THAT(each("skipped"), IsEmpty());

  writeUnit("late", "fee(50) == 5");
  Project.check("ninja -C build");
  recordAsSlow("late", 20);
  repair(3, "-v");
  EXPECT_THAT(each("fixes", "diff"), IsEmpty());
  EXPECT_GT(Project.counter("single.recalled"), 0U);
  EXPECT_EQ(Project.counter("plain.overturned"), 0U);

  // The record is wrong, so the fix is only a part.
  writeUnit("late", "fee(0) == 7");
  Project.check("ninja -C build");
  recordAsSlow("late", 20);
  repair(3);
  EXPECT_THAT(failures(), ElementsAre("late", "t1"));
  EXPECT_EQ(Report.getString("status"), "partial");
}

TEST_F(Start, ARecordIsNeverBelieved) {
  writeUnit("late", "fee(0) == 7");
  build("unit(late)");
  Project.shell("ctest --test-dir build");
  writeUnit("t1", "1");
  writeUnit("late", "1");
  localize();
  EXPECT_EQ(Report.getString("status"), "passing");
  EXPECT_EQ(passing(), 3);

  writeUnit("late", "fee(0) == 7");
  Project.check("ninja -C build");
  recordAsSlow("late", 20);
  localize();
  EXPECT_THAT(failures(), ElementsAre("late"));
}

TEST_F(Start, OnlyWhatTheFailingTestNeedsIsBuilt) {
  for (const StringRef Generator : {"Ninja", "Unix Makefiles"}) {
    SCOPED_TRACE(Generator.str());
    Project.check("rm -rf build");
    writeUnit("broken", "1");
    configure("unit(broken)", Generator);
    Project.shell("cmake --build build && ctest --test-dir build");
    Project.write("test/broken.c", "#error\n");
    Project.write("src/fee.c", FeeSource.str() + "\n");
    localize();
    expectDiagnosisOfT1();
  }
  // A fix needs it.
  repair(2);
  EXPECT_EQ(Report.getObject("diagnosis")->getString("cause"), "build");
}

TEST_F(Start, MesonsRecordAndMissingProgramsServeToo) {
  writeSources();
  Project.write("test/broken.c", "#error\n");
  Project.write("meson.build", R"(project('fee', 'c')
fee = static_library('fee', 'src/fee.c')
test('slow', executable('slow', 'test/slow.c'), timeout: 0)
foreach name : ['broken', 't0', 't1']
  test(name, executable(name, 'test' / name + '.c', link_with: fee))
endforeach
)");
  Project.write("test/slow.c",
                "#include <unistd.h>\nint main(void) { sleep(600); }\n");
  Project.shell("meson setup build && ninja -C build slow t0 t1 && "
                "meson test -C build --no-rebuild t1");
  localize();
  expectDiagnosisOfT1();
  EXPECT_EQ(passing(), 1);
}

TEST_F(Start, TheTestsThatAChangeReachesAreBuiltFirst) {
  writeUnit("broken", "1");
  build("unit(broken)");
  Project.write("test/broken.c", "#error\n");
  writeUnit("t1", "1");
  Project.check("git init -q && git add src test && "
                "git -c user.name=a -c user.email=a@a commit -qm a");
  writeUnit("t1", FeeChecks[1]);
  localize();
  expectDiagnosisOfT1();
}

TEST_F(Start, AProgramThatATestStartsByNameIsBuiltForIt) {
  Project.write("tool.c", "int main(void) { return 0; }\n");
  Project.write("test/calls.c",
                "#include <stdlib.h>\n"
                "int main(void) { return !!system(\"tool\"); }\n");
  configure("add_executable(tool tool.c)\nunit(calls)\n"
            "set_tests_properties(calls PROPERTIES ENVIRONMENT "
            "PATH=${CMAKE_BINARY_DIR})");
  Project.check("ninja -C build calls");
  localize();
  EXPECT_THAT(failures(), ElementsAre("t1"));
  EXPECT_THAT(Project.read("../events"), Not(HasSubstr(R"("test":"calls")")));
}

TEST_F(Start, ATestThatNeedsAnEarlierOnesFileIsNotToldAsFailing) {
  build("add_test(NAME writes COMMAND sh -c \"sleep 0.2; touch made\")\n"
        "add_test(NAME reads COMMAND test -f made)");
  run("localize -j2", 0);
  EXPECT_THAT(failures(), ElementsAre("t1"));
  EXPECT_THAT(Project.read("../events"), Not(HasSubstr(R"("test":"reads")")));
}

TEST_F(Start, WhatCILeftOutIsNotRunUnlessNothingElseFails) {
  build("add_test(NAME excluded COMMAND false)");
  Project.shell("ctest --test-dir build -E excluded --output-junit junit.xml");
  repair(1, "--failed-from=build/junit.xml");
  EXPECT_THAT(failures(), ElementsAre("t1"));
  EXPECT_THAT(each("skipped"), Contains(HasSubstr("'excluded'")));

  run("localize --failed-from=build/junit.xml --exclude-tests=t1", 0);
  EXPECT_THAT(failures(), ElementsAre("excluded"));
}

TEST_F(Start, AFailuresCommandRunsThatTestAlone) {
  build("add_test(NAME t1+ COMMAND false)");
  localize();
  const std::vector<std::string> Commands = each("failures", "command");
  ASSERT_EQ(Commands.size(), 2U);
  for (const std::string &Line : Commands) {
    const ProcessResult Ran = Project.shell(Line);
    EXPECT_FALSE(Ran.succeeded()) << Line;
    EXPECT_THAT(Ran.Out, HasSubstr("1 tests failed out of 1")) << Line;
  }
}

TEST_F(Start, ASignalOrTheTimeLimitLeavesWhatIsKnown) {
  build(Sleeper);
  // With job control, a background command does not ignore SIGINT.
  EXPECT_EQ(Project
                .shell("set -m; clang-repair -p build --events=../events "
                       "--report=../report.json --sarif=../log.sarif & "
                       "until grep -qs '\"diagnosis\"' ../events; do "
                       "sleep 0.05; kill -0 $! || exit; done; "
                       "kill -INT $!; wait $!")
                .Code,
            130);
  readReport();
  expectDiagnosisOfT1();
  EXPECT_THAT(Project.read("../log.sarif"), HasSubstr("src/fee.c"));

  repair(3, "--time-limit=10");
  expectDiagnosisOfT1();
  EXPECT_EQ(Report.getBoolean("timed_out"), true);
}

} // namespace
} // namespace repair::test
