// Each mistake ends the run with status 2, its cause and the next step.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

TEST(BadInput, NamesTheCauseAndTheNextStep) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, FeeChecks);
  Project.check("cp -a . ../whole");
  const struct {
    StringRef Prepare, Arguments, Cause, NextStep;
  } Mistakes[] = {
      {"", "-p absent", "does not exist", "cmake -B build"},
      {"rm $DB", "-p build", "no compile_commands.json", "bear -- make"},
      {": >$DB", "", "is empty", "configure the project again"},
      {"echo [] >$DB", "", "lists no compile commands", "make clean"},
      {"truncate -s 100 $DB", "", "cut off", "configure the project again"},
      {"printf '[%.0s' {1..999} >$DB", "", "more than 100 deep", "configure"},
      {"truncate -s 300M $DB", "", "compile_commands.json", "the limit is"},
      {"cp -a . ../moved; cd ../moved", "", "moved or copied",
       "configure it again"},
      {"echo oops >>src/fee.c", "", "does not build", "src/fee.c:7"},
      {"", "--tests=absent", "none of the 2 tests", "--tests"},
      {"echo 'MaxFixs: 2' >.clang-repair", "", "MaxFixs", "MaxFixes"},
      {"", "--patterns=FP99", "FP99", "--list-patterns"},
      {"", "src/absent.c", "src/absent.c", ""},
      {"", "--at=test/t0.c:2", "test/t0.c", "Sources"},
      {"", "--cases=absent", "absent", ""},
      {"", "--report=src/fee.c/report.json", "report.json", "cannot write"},
  };
  for (const auto &[Prepare, Arguments, Cause, NextStep] : Mistakes) {
    const ProcessResult Ran = Project.shell(
        format("DB=build/compile_commands.json\n{0}\nclang-repair {1}", Prepare,
               Arguments));
    EXPECT_EQ(Ran.Code, 2) << Prepare.str() << Arguments.str();
    EXPECT_THAT(Ran.Err, testing::AllOf(testing::HasSubstr(Cause.str()),
                                        testing::HasSubstr(NextStep.str())));
    Project.check("rm -f .clang-repair; cp -a ../whole/. .");
  }
}

} // namespace
} // namespace repair::test
