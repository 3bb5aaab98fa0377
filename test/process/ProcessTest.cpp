#include "harness/Folder.h"
#include "support/Descriptor.h"
#include "support/Parallel.h"
#include "support/Semaphore.h"
#include "gmock/gmock.h"
#include <csignal>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>

namespace repair::test {
namespace {

using testing::HasSubstr;

Command script(StringRef Text, Limits Limit = {}) {
  return {.Args = {"bash", "-c", Text.str()},
          .Env = currentEnvironment(),
          .Limit = Limit};
}

/// A socket that a program gets as descriptor 3. It closes only when the
/// program and all its descendants have gone.
struct Tether {
  Tether() {
    std::array<int, 2> Ends{};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data());
    Ours = Descriptor(Ends[0]);
    Theirs = Descriptor(Ends[1]);
  }
  std::unique_ptr<Process> start(Command Cmd) {
    Cmd.Descriptors[3] = Theirs.get();
    auto Started = must(startProcess(Cmd));
    Theirs = {};
    return Started;
  }
  ssize_t receive(int Flags = 0) const {
    std::array<char, 16> Bytes{};
    return recv(Ours.get(), Bytes.data(), Bytes.size(), Flags);
  }
  Descriptor Ours, Theirs;
};

constexpr StringRef WithDaemon =
    "(setsid bash -c 'echo >&3; exec sleep 500' &); sleep 500";

TEST(Process, GivesInputDirectoryAndEnvironmentAndTakesOutput) {
  Command Cmd = script("cat; pwd; echo $ONLY$HOME >/dev/stderr; exit 7");
  Cmd.Input = "in\n";
  Cmd.Directory = "/usr";
  Cmd.Env = {{"ONLY", "this"}};
  const ProcessResult Proc = must(runProcess(Cmd));
  EXPECT_EQ(Proc.End, Ending::Exited);
  EXPECT_EQ(Proc.Code, 7);
  EXPECT_EQ(Proc.Out, "in\n/usr\n");
  EXPECT_EQ(Proc.Err, "this\n");
}

TEST(Process, SaysWhyItCannotStart) {
  EXPECT_THAT(errorOf(runProcess({.Args = {"no-such-program"}})),
              HasSubstr("'no-such-program': No such file"));
  EXPECT_THAT(errorOf(runProcess({.Args = {"true"}, .Directory = "/no/where"})),
              HasSubstr("/no/where"));
  EXPECT_THAT(errorOf(runProcess({})), HasSubstr("empty"));
}

TEST(Process, RunsAScriptThatNamesNoInterpreter) {
  const Folder Here;
  Here.check("echo 'echo $1' > run; chmod +x run");
  EXPECT_EQ(must(runProcess({.Args = {Here.path("run"), "hi"}})).Out, "hi\n");
}

TEST(Process, TellsEachEndingApart) {
  const Folder Here;
  auto EndOf = [&](StringRef Text, Limits Limit) {
    Command Cmd = script(Text, Limit);
    Cmd.Directory = Here.path();
    return must(runProcess(Cmd)).End;
  };
  EXPECT_EQ(EndOf("kill -SEGV $$", {}), Ending::Signalled);
  EXPECT_EQ(EndOf("sleep 500", {.Wall = Seconds(0.05)}), Ending::TimedOut);
  EXPECT_EQ(EndOf("yes", {.OutputBytes = 1000}), Ending::TooMuchOutput);
  EXPECT_EQ(EndOf("exec yes >big", {.FileBytes = 1000}), Ending::TooMuchOutput);
  EXPECT_EQ(
      EndOf("head -c 2G /dev/zero | tail; true", {.MemoryBytes = 32 << 20}),
      Ending::OutOfMemory);
}

TEST(Process, KeepsOutputUpToTheLimit) {
  EXPECT_EQ(must(runProcess(script("yes", {.OutputBytes = 5}))).Out, "y\ny\ny");
  const ProcessResult Proc = must(runProcess(
      script("head -c 3000000 /dev/zero", {.OutputBytes = 3000000})));
  EXPECT_TRUE(Proc.succeeded());
  EXPECT_EQ(Proc.Out.size(), 3000000U);
}

TEST(Process, InheritsNoOtherDescriptor) {
  const Descriptor Handle(dup2(2, 77));
  EXPECT_EQ(must(runProcess(script("test -e /proc/self/fd/77"))).Code, 1);
}

TEST(Process, CancellingEndsDaemonsToo) {
  Tether Line;
  const auto Started = Line.start(script(WithDaemon));
  ASSERT_EQ(Line.receive(), 1);
  std::atomic<bool> Cancel = false;
  const std::jthread Canceller([&] { Cancel = true; });
  EXPECT_EQ(Started->wait(Deadline(Cancel)).End, Ending::Cancelled);
  EXPECT_EQ(Line.receive(MSG_DONTWAIT), 0);
}

TEST(Process, ExitingEndsDaemonsToo) {
  Tether Line;
  EXPECT_TRUE(Line.start(script("(setsid sleep 500 &)"))->wait({}).succeeded());
  EXPECT_EQ(Line.receive(MSG_DONTWAIT), 0);
}

TEST(Process, NothingOutlivesOurSigkill) {
  Tether Line;
  const pid_t Victim = fork();
  if (Victim == 0) {
    setpgid(0, 0);
    Line.start(script(WithDaemon))->wait({});
    _exit(0);
  }
  Line.Theirs = {};
  ASSERT_EQ(Line.receive(), 1);
  kill(-Victim, SIGKILL);
  waitpid(Victim, nullptr, 0);
  EXPECT_EQ(Line.receive(), 0);
}

TEST(Process, StartsFromManyThreads) {
  must(parallelFor(200, 8, [](size_t Index, unsigned) -> Error {
    const std::string Text = std::to_string(Index);
    EXPECT_EQ(TRY(runProcess({.Args = {"cat"}, .Input = Text})).Out, Text);
    return Error::success();
  }));
}

TEST(Semaphore, LetsNoMoreInThanItsCount) {
  Semaphore Two(2);
  std::atomic<int> Inside = 0, TooMany = 0;
  must(parallelFor(400, 8, [&](size_t, unsigned) {
    const std::lock_guard Held(Two);
    TooMany += ++Inside > 2;
    std::this_thread::yield();
    --Inside;
    return Error::success();
  }));
  EXPECT_EQ(TooMany, 0);
}

} // namespace
} // namespace repair::test
