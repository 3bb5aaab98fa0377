#include "sandbox/Process.h"

#include "sandbox/Reaper.h"
#include "support/Descriptor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include <fcntl.h>
#include <list>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <thread>

namespace repair {
namespace {

/// Adds to `Text` what the file holds beyond it.
const std::string &readCapture(const Descriptor &File, std::string &Text) {
  struct stat Status{};
  fstat(File.get(), &Status);
  size_t Done = Text.size();
  Text.resize(Status.st_size);
  for (ssize_t Size = 1; Done < Text.size() && Size > 0;
       Done += std::max<ssize_t>(Size, 0))
    Size = pread(File.get(), &Text[Done], Text.size() - Done, off_t(Done));
  return Text;
}

Descriptor fileHolding(StringRef Bytes) {
  Descriptor File(memfd_create("stdin", MFD_CLOEXEC));
  for (size_t Done = 0; File && Done < Bytes.size();) {
    const ssize_t Size = pwrite(File.get(), Bytes.data() + Done,
                                Bytes.size() - Done, off_t(Done));
    if (Size <= 0)
      return {};
    Done += Size;
  }
  return File;
}

class ReapedProcess final : public Process {
public:
  ~ReapedProcess() override {
    shutdown(ControlSocket.get(), SHUT_WR);
    if (Host.joinable())
      Host.join();
  }

  Error start(const Command &Cmd, const Confinement &Confine,
              const ReaperOptions &ReaperOpts) {
    Plan.Confine = Confine;
    Plan.ReaperOpts = ReaperOpts;
    describe(Cmd);
    // The reaper gets its own copies of these.
    std::vector<Descriptor> Lent;
    if (!connect(Cmd, Lent))
      return fail("cannot start '{0}': {1}", Cmd.Args[0],
                  llvm::sys::StrError());
    Host = std::thread(runReaper, std::ref(Plan));
    if (awaitReaper())
      return Error::success();
    Host.join();
    // A program may kill its reaper before that has said a word.
    if (!Plan.FailedStep)
      return Error::success();
    const std::string Reason = llvm::sys::StrError(Plan.FailedCode);
    if (!*Plan.FailedStep)
      return fail("cannot start '{0}': {1}", Cmd.Args[0], Reason);
    return fail("cannot start '{0}' in '{1}': cannot {2}: {3}", Cmd.Args[0],
                Cmd.Directory, Plan.FailedStep, Reason);
  }

  ProcessResult wait(const Deadline &Until) override {
    // Nothing signals the deadline's flag, so look at it now and then.
    pollfd Ended{ControlSocket.get(), POLLIN};
    ProcessResult Result;
    bool Stalls = false;
    auto Tick = [&] {
      return int(std::clamp(Until.remaining().count() * 1000 + 1, 0.0, 100.0));
    };
    while (!Finished && !Stalls && poll(&Ended, 1, Tick()) <= 0 &&
           !Until.expired())
      Stalls = Stalled &&
               Stalled(Plan.CpuSoFar, readCapture(Captures[0], Result.Out));
    if (!Finished && !Ended.revents)
      shutdown(ControlSocket.get(), SHUT_WR);
    if (!std::exchange(Finished, true))
      awaitReaper();
    Result.End =
        Stalls && Plan.End == Ending::Cancelled ? Ending::TimedOut : Plan.End;
    Result.Code = Plan.Code;
    readCapture(Captures[0], Result.Out);
    readCapture(Captures[1], Result.Err);
    Result.Wall = Plan.Wall;
    Result.Cpu = Plan.Cpu;
    Result.PeakMemoryBytes = Plan.PeakMemoryBytes;
    return Result;
  }

private:
  char *keep(std::string Text) {
    return Strings.emplace_back(std::move(Text)).data();
  }

  char *keepPath(const std::string &Path) {
    return keep(Plan.Confine.MapPath ? Plan.Confine.MapPath(Path) : Path);
  }

  void describe(const Command &Cmd) {
    Plan.Args.push_back(keep("sh"));
    for (const std::string &Arg : Cmd.Args)
      Plan.Args.push_back(keep(Arg));
    for (const auto &[Name, Value] : Cmd.Env)
      Plan.Environment.push_back(keep(Name + "=" + Value));
    if (StringRef(Cmd.Args[0]).contains('/')) {
      Plan.Paths.push_back(keepPath(Cmd.Args[0]));
    } else {
      const auto Path = Cmd.Env.find("PATH");
      const StringRef Folders = Path == Cmd.Env.end()
                                    ? "/usr/local/bin:/usr/bin:/bin"
                                    : StringRef(Path->second);
      for (const StringRef Folder : llvm::split(Folders, ':'))
        Plan.Paths.push_back(keepPath((Folder.empty() ? "." : Folder.str()) +
                                      "/" + Cmd.Args[0]));
    }
    for (auto *List : {&Plan.Args, &Plan.Environment, &Plan.Paths})
      List->push_back(nullptr);
    Plan.Directory = keepPath(Cmd.Directory);
    Plan.Limit = Cmd.Limit;
    Plan.Lingers = Cmd.Lingers;
    Stalled = Cmd.Stalled;
    Plan.SamplesCpu = bool(Stalled);
  }

  bool connect(const Command &Cmd, std::vector<Descriptor> &Lent) {
    std::array<int, 2> Ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()) != 0)
      return false;
    ControlSocket = Descriptor(Ends[0]);
    ReaperSocket = Descriptor(Plan.ControlSocket = Ends[1]);
    for (auto [Theirs, Ours] : Cmd.Descriptors)
      Plan.Descriptors.emplace_back(Ours, Theirs);
    if (!Cmd.Descriptors.contains(0)) {
      if (!Lent.emplace_back(fileHolding(Cmd.Input)))
        return false;
      Plan.Descriptors.emplace_back(Lent.back().get(), 0);
    }
    for (const int Stream : {0, 1}) {
      if (Cmd.Descriptors.contains(Stream + 1))
        continue;
      Captures[Stream] = Descriptor(memfd_create("output", MFD_CLOEXEC));
      if (!Captures[Stream] || pipe2(Ends.data(), O_CLOEXEC) != 0)
        return false;
      Lent.emplace_back(Ends[0]);
      Lent.emplace_back(Ends[1]);
      fcntl(Ends[0], F_SETFL, O_NONBLOCK);
      Plan.Pipes[Stream] = Ends[0];
      Plan.Captures[Stream] = Captures[Stream].get();
      Plan.Descriptors.emplace_back(Ends[1], Stream + 1);
    }
    listKept();
    return true;
  }

  void listKept() {
    Plan.Kept = {
        Plan.ControlSocket,         Plan.Pipes[0],    Plan.Pipes[1],
        Plan.Captures[0],           Plan.Captures[1], Plan.Confine.Landlock,
        Plan.ReaperOpts.Calls.Notes};
    llvm::append_range(Plan.Kept, Plan.Confine.Namespaces);
    llvm::append_range(Plan.Kept, llvm::make_first_range(Plan.Descriptors));
    std::erase(Plan.Kept, -1);
    llvm::sort(Plan.Kept);
  }

  /// Waits for the reaper's next byte. False if it has gone.
  bool awaitReaper() const {
    char Byte = 0;
    return llvm::sys::RetryAfterSignal(-1, read, ControlSocket.get(), &Byte,
                                       1) == 1;
  }

  std::list<std::string> Strings;
  ReaperPlan Plan;
  decltype(Command::Stalled) Stalled;
  Descriptor ControlSocket, ReaperSocket;
  std::array<Descriptor, 2> Captures;
  std::thread Host;
  bool Finished = false;
};

} // namespace

Environment currentEnvironment() {
  Environment Env;
  for (char **Entry = environ; *Entry; ++Entry) {
    auto [Name, Value] = StringRef(*Entry).split('=');
    Env.emplace(Name, Value);
  }
  return Env;
}

Expected<std::unique_ptr<Process>>
startWithReaper(const Command &Program, const Confinement &Confine,
                const ReaperOptions &ReaperOpts) {
  if (Program.Args.empty() || Program.Args[0].empty())
    return fail("cannot start an empty command");
  auto Started = std::make_unique<ReapedProcess>();
  TRY(Started->start(Program, Confine, ReaperOpts));
  return Started;
}

Expected<std::unique_ptr<Process>> startProcess(const Command &Cmd,
                                                const Confinement &Confine) {
  return startWithReaper(Cmd, Confine, {});
}

Expected<ProcessResult> runProcess(const Command &Cmd, const Deadline &Until) {
  return TRY(startProcess(Cmd))->wait(Until);
}

} // namespace repair
