#include "common/Main.h"
#include "common/StatusLine.h"
#include "harness/Folder.h"
#include <csignal>
#include <gmock/gmock.h>
#include <unistd.h>

namespace repair::test {
namespace {

using ::testing::ExitedWithCode;

[[noreturn]] void
exitThroughMain(llvm::function_ref<Expected<int>(const MainArguments &)> Body) {
  std::string Name = "tool";
  char *Values[] = {Name.data()};
  std::exit(runMain(Name, 1, Values, Body));
}

TEST(Main, ASignalCancelsAndTheWorkCleansUp) {
  for (int Signal : {SIGINT, SIGTERM})
    EXPECT_EXIT(
        exitThroughMain([&](const MainArguments &Main) -> Expected<int> {
          raise(Signal);
          if (Main.Until.cancelled())
            llvm::errs() << "cleaned up";
          return fail("cancelled");
        }),
        ExitedWithCode(128 + Signal), "^cleaned up$");
}

TEST(Main, AReaderThatLeavesEndsItQuietly) {
  auto WriteToClosedPipe = [](const MainArguments &) -> Expected<int> {
    int Ends[2];
    if (pipe(Ends) || close(Ends[0]) || dup2(Ends[1], STDOUT_FILENO) < 0)
      return fail("no pipe");
    llvm::outs() << "results\n";
    return 0;
  };
  EXPECT_EXIT(exitThroughMain(WriteToClosedPipe), ExitedWithCode(128 + SIGPIPE),
              "^$");
}

TEST(Main, ErrorsExitWithTwoEvenUnderExitZero) {
  Folder Project;
  const ProcessResult Usage = Project.shell("clang-repair --exit-zero --fox");
  EXPECT_EQ(Usage.Code, 2);
  EXPECT_EQ(Usage.Err, "clang-repair: error: unknown option '--fox'; did you "
                       "mean '--fix'?\n");
  const ProcessResult Full = Project.shell("clang-repair --help >/dev/full");
  EXPECT_EQ(Full.Code, 2);
  EXPECT_THAT(Full.Err, ::testing::HasSubstr("cannot write to stdout"));
}

std::string logOfTwoRounds(StatusLine::StatusStyle Style) {
  std::string Log;
  llvm::raw_string_ostream Out(Log);
  Style.Program = "tool";
  StatusLine Line(Out, std::move(Style));
  for (int Round = 0; Round < 2; ++Round) {
    Line.phase("screening", 10);
    Line.advance(10);
    Line.note("no sandbox");
    Line.detail("10 failed");
  }
  Line.phase("", 0);
  return Log;
}

TEST(StatusLine, ALogGetsEachPhaseAndNoteOnce) {
  EXPECT_EQ(logOfTwoRounds({}), "tool: screening\ntool: note: no sandbox\n");
  EXPECT_EQ(logOfTwoRounds({.Quiet = true}), "tool: note: no sandbox\n");
  EXPECT_EQ(logOfTwoRounds({.Verbose = true}),
            "tool: screening\ntool: note: no sandbox\ntool: 10 failed\n"
            "tool: screening\ntool: 10 failed\n");
}

TEST(StatusLine, ATerminalGetsOneLineThatFitsAndIsCleared) {
  int Ends[2];
  ASSERT_EQ(pipe(Ends), 0);
  llvm::raw_fd_ostream Out(Ends[1], /*shouldClose=*/true);
  auto Next = [&] {
    std::string Bytes(4096, '\0');
    Bytes.resize(read(Ends[0], Bytes.data(), Bytes.size()));
    return Bytes;
  };
  StatusLine Line(Out, {.Program = "tool", .Columns = 21});
  Line.phase("screening", 1000);
  EXPECT_THAT(Next(), ::testing::ContainsRegex(
                          "^\r.[0-9]:[0-9]{2}. screening 0/1\x1b"));
  Line.phase("", 0);
  EXPECT_THAT(Next(), ::testing::EndsWith("\r\x1b[K"));
  close(Ends[0]);
}

} // namespace
} // namespace repair::test
