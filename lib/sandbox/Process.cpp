#include "sandbox/Process.h"

#include "sandbox/Keeper.h"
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

class KeptProcess final : public Process {
public:
  ~KeptProcess() override {
    shutdown(Line.get(), SHUT_WR);
    if (Host.joinable())
      Host.join();
  }

  Error start(const Command &What, const Confinement &Confine,
              const Oversight &Oversee) {
    Plan.Confine = Confine;
    Plan.Oversee = Oversee;
    describe(What);
    // The keeper gets its own copies of these.
    std::vector<Descriptor> Lent;
    if (!connect(What, Lent))
      return fail("cannot start '{0}': {1}", What.Args[0],
                  llvm::sys::StrError());
    Host = std::thread(runKeeper, std::ref(Plan));
    if (hear())
      return Error::success();
    Host.join();
    // A program may kill its keeper before that has said a word.
    if (!Plan.FailedStep)
      return Error::success();
    const std::string Reason = llvm::sys::StrError(Plan.FailedCode);
    if (!*Plan.FailedStep)
      return fail("cannot start '{0}': {1}", What.Args[0], Reason);
    return fail("cannot start '{0}' in '{1}': cannot {2}: {3}", What.Args[0],
                What.Directory, Plan.FailedStep, Reason);
  }

  ProcessResult wait(const Deadline &Until) override {
    // Nothing signals the deadline's flag, so look at it now and then.
    pollfd Ended{Line.get(), POLLIN};
    ProcessResult Result;
    bool Stalls = false;
    auto Tick = [&] {
      return int(std::clamp(Until.remaining().count() * 1000 + 1, 0.0, 100.0));
    };
    while (!Heard && !Stalls && poll(&Ended, 1, Tick()) <= 0 &&
           !Until.expired())
      Stalls = Stalled &&
               Stalled(Plan.CpuSoFar, readCapture(Captures[0], Result.Out));
    if (!Heard && !Ended.revents)
      shutdown(Line.get(), SHUT_WR);
    if (!std::exchange(Heard, true))
      hear();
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

  void describe(const Command &What) {
    Plan.Args.push_back(keep("sh"));
    for (const std::string &Arg : What.Args)
      Plan.Args.push_back(keep(Arg));
    for (const auto &[Name, Value] : What.Env)
      Plan.Environment.push_back(keep(Name + "=" + Value));
    if (StringRef(What.Args[0]).contains('/')) {
      Plan.Paths.push_back(keepPath(What.Args[0]));
    } else {
      const auto Path = What.Env.find("PATH");
      const StringRef Folders = Path == What.Env.end()
                                    ? "/usr/local/bin:/usr/bin:/bin"
                                    : StringRef(Path->second);
      for (const StringRef Folder : llvm::split(Folders, ':'))
        Plan.Paths.push_back(keepPath((Folder.empty() ? "." : Folder.str()) +
                                      "/" + What.Args[0]));
    }
    for (auto *List : {&Plan.Args, &Plan.Environment, &Plan.Paths})
      List->push_back(nullptr);
    Plan.Directory = keepPath(What.Directory);
    Plan.Limit = What.Limit;
    Plan.Lingers = What.Lingers;
    Stalled = What.Stalled;
    Plan.SamplesCpu = bool(Stalled);
  }

  bool connect(const Command &What, std::vector<Descriptor> &Lent) {
    std::array<int, 2> Ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()) != 0)
      return false;
    Line = Descriptor(Ends[0]);
    KeepersLine = Descriptor(Plan.Line = Ends[1]);
    for (auto [Theirs, Ours] : What.Descriptors)
      Plan.Descriptors.emplace_back(Ours, Theirs);
    if (!What.Descriptors.contains(0)) {
      if (!Lent.emplace_back(fileHolding(What.Input)))
        return false;
      Plan.Descriptors.emplace_back(Lent.back().get(), 0);
    }
    for (const int Stream : {0, 1}) {
      if (What.Descriptors.contains(Stream + 1))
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
    Plan.Kept = {Plan.Line,
                 Plan.Pipes[0],
                 Plan.Pipes[1],
                 Plan.Captures[0],
                 Plan.Captures[1],
                 Plan.Confine.Landlock,
                 Plan.Oversee.Calls.Notes};
    llvm::append_range(Plan.Kept, Plan.Confine.Namespaces);
    llvm::append_range(Plan.Kept, llvm::make_first_range(Plan.Descriptors));
    std::erase(Plan.Kept, -1);
    llvm::sort(Plan.Kept);
  }

  /// Waits for the keeper's next byte. False if it has gone.
  bool hear() const {
    char Byte = 0;
    return llvm::sys::RetryAfterSignal(-1, read, Line.get(), &Byte, 1) == 1;
  }

  std::list<std::string> Strings;
  KeeperPlan Plan;
  decltype(Command::Stalled) Stalled;
  Descriptor Line, KeepersLine;
  std::array<Descriptor, 2> Captures;
  std::thread Host;
  bool Heard = false;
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

Expected<std::unique_ptr<Process>> startOverseen(const Command &Program,
                                                 const Confinement &Confine,
                                                 const Oversight &Oversee) {
  if (Program.Args.empty() || Program.Args[0].empty())
    return fail("cannot start an empty command");
  auto Started = std::make_unique<KeptProcess>();
  TRY(Started->start(Program, Confine, Oversee));
  return Started;
}

Expected<std::unique_ptr<Process>> startProcess(const Command &What,
                                                const Confinement &Confine) {
  return startOverseen(What, Confine, {});
}

Expected<ProcessResult> runProcess(const Command &What, const Deadline &Until) {
  return TRY(startProcess(What))->wait(Until);
}

} // namespace repair
