// What a run tells before it has a fix, and when it finds none.
#include "e2e/Scenario.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::test {
namespace {

/// The `event` of each line.
std::vector<std::string> eventsIn(StringRef Text) {
  std::vector<std::string> Names;
  for (const StringRef Line : llvm::split(Text.rtrim(), '\n'))
    Names.push_back(must(llvm::json::parse(Line))
                        .getAsObject()
                        ->getString("event")
                        .value_or("")
                        .str());
  return Names;
}

const llvm::json::Object &firstFailureIn(const llvm::json::Object &Report) {
  return *Report.getArray("failures")->front().getAsObject();
}

TEST(ShownFailure, ComesBeforeTheDiagnosisAndTheFix) {
  Scenario Project;
  Project.makeProgram("#include <stdio.h>\n" + FeeSource.str() +
                          "int main(void) {\n  int n = 0;\n"
                          "  scanf(\"%d\", &n);\n"
                          "  printf(\"fee %d\\n\", fee(n));\n}\n",
                      {{"49", "fee 5"}, {"50", "fee 0"}, {"51", "fee 0"}});
  const llvm::json::Object Report = Project.repair(
      "-q --cases=cases --patterns=relational-operator --events=- prog.c --");
  EXPECT_EQ(firstFailureIn(Report).getString("expected"), "fee 0");
  EXPECT_EQ(firstFailureIn(Report).getString("actual"), "fee 5");
  std::vector<std::string> Events = eventsIn(Project.Last.Out);
  Events.erase(llvm::unique(Events), Events.end());
  EXPECT_THAT(Events,
              testing::ElementsAre("failure", "diagnosis", "fix", "done"));
  const StringRef View = Project.Last.Err;
  EXPECT_EQ(View.count("actual: fee 5"), 1U);
  EXPECT_LT(View.find("actual: fee 5"), View.find("prog.c:3:3: note: "));
  EXPECT_LT(View.find("prog.c:3:3: note: "), View.find(": warning: "));
}

TEST(ShownFailure, OfACrashHasTheTracedFrames) {
  Scenario Project;
  Project.makeProgram("int load(int *p) {\n  return *p;\n}\n"
                      "int main(void) {\n  return load(0);\n}\n",
                      {{"", "x"}});
  const llvm::json::Object Report =
      Project.repair("--cases=cases --patterns=bitwise-operator prog.c --", 3);
  const llvm::json::Object &Failed = firstFailureIn(Report);
  EXPECT_EQ(Failed.getString("kind"), "crash");
  std::vector<int64_t> Lines;
  for (const llvm::json::Value &Frame : *Failed.getArray("frames"))
    Lines.push_back(Frame.getAsObject()->getInteger("line").value_or(0));
  EXPECT_THAT(Lines, testing::ElementsAre(2, 5));
}

TEST(ShownFailure, OutlastsAnInterruption) {
  Scenario Project;
  // The search has a fix to confirm, which this test keeps it from finishing.
  Project.makeLibrary("fee.c", "#include <unistd.h>\nint fee(int);\n",
                      FeeSource, {"fee(50) == 0 && !sleep(3)"});
  const ProcessResult Ran = Project.shell(R"(
    clang-repair --events=../events >../view & pid=$!
    until grep -qs '"failure"' ../events || ! kill -0 $pid; do sleep 0.05; done
    kill -TERM $pid; wait $pid)");
  EXPECT_EQ(Ran.Code, 143);
  EXPECT_THAT(Project.read("../view"), testing::HasSubstr("error: t0 fails"));
  const std::vector<std::string> Events = eventsIn(Project.read("../events"));
  EXPECT_EQ(Events.front(), "failure");
  EXPECT_EQ(Events.back(), "done");
}

TEST(ShownFailure, OfABuildIsItsFirstError) {
  Scenario Project;
  Project.makeProgram("int main(void) {\n  return lost;\n}\n", {{"", "x"}});
  const llvm::json::Object Report =
      Project.repair("--cases=cases prog.c --", 2);
  EXPECT_EQ(firstFailureIn(Report).getString("kind"), "build");
  EXPECT_THAT(Project.Last.Out, testing::StartsWith("prog.c:2:10: error: "));
}

} // namespace
} // namespace repair::test
