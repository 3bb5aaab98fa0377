#include "validate/execute/Runner.h"

#include "runtime/Images.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace repair::woven {

using namespace switches;

/// A woven function's frame holds the temporaries of all its arms.
static constexpr uint64_t WovenStackBytes = 64U << 20;

static Error systemFailure(StringRef Action) {
  return fail("cannot {0}: {1}", Action, llvm::errnoAsErrorCode().message());
}

RunBudget RunBudget::after(const TrialResult &Control) {
  RunBudget Budget = least();
  if (!Control.overBudget()) {
    Budget.UsualSteps = Control.Seen.Steps;
    Budget.Steps += 20 * Control.Seen.Steps;
    Budget.Cpu +=
        3 * Control.Seen.Ticks * std::chrono::microseconds(TickMicroseconds);
  }
  return Budget;
}

RunBudget RunBudget::times(unsigned Scale) const {
  // A test that is long as it is will not become many times longer.
  return {Steps * Scale,
          Cpu * std::min(Scale, 2U) + least().Cpu * (std::max(Scale, 2U) - 2),
          UsualSteps};
}

Expected<std::unique_ptr<Station>>
Station::open(Workspace &Space, std::shared_ptr<const Build> Built) {
  auto Made = std::make_unique<Station>();
  Made->Box = TRY(Space.sandbox(std::move(Built)));
  Made->BoardPath = joinPath(Made->Box->exchangeDir(), "switches");
  TRY(writeFile(Made->BoardPath + ".so", schemataImage()));
  // Written out in full, so that a full disk is an error here and not a fault
  // in the mapping later.
  TRY(writeFile(Made->BoardPath, std::string(sizeof(switches::Board), '\0')));
  const int File = ::open(Made->BoardPath.c_str(), O_RDWR | O_CLOEXEC);
  void *Mapped = mmap(nullptr, sizeof(switches::Board), PROT_READ | PROT_WRITE,
                      MAP_SHARED, File, 0);
  close(File);
  if (Mapped == MAP_FAILED)
    return systemFailure("map '" + Made->BoardPath + "'");
  Made->Board = static_cast<switches::Board *>(Mapped);
  return Made;
}

Station::~Station() {
  if (Board)
    munmap(Board, sizeof *Board);
}

/// A test that may be frozen at a site.
class Runner::Server {
public:
  enum Event { Replied, HungUp, Silent };

  ~Server() {
    Program.reset();
    for (int Descriptor : {Socket, Out, Err})
      close(Descriptor);
  }

  Error start(Sandbox &Box, Command What) {
    int Ends[2];
    Out = memfd_create("stdout", MFD_CLOEXEC);
    Err = memfd_create("stderr", MFD_CLOEXEC);
    if (Out < 0 || Err < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends) != 0)
      return systemFailure("start a fork server");
    Socket = Ends[0];
    const auto CloseTheirs = llvm::make_scope_exit([&] { close(Ends[1]); });
    What.Descriptors = {{1, Out}, {2, Err}, {ServerSocket, Ends[1]}};
    Limit = What.Limit;
    // The limit is for each fork, not for the server.
    What.Limit.Wall = {};
    TRY(Box.reset());
    Program = TRY(Box.start(What));
    return Error::success();
  }

  Deadline allowance(const Deadline &Until) const {
    return Limit.Wall > Seconds::zero() ? Until.within(Limit.Wall) : Until;
  }

  Event await(const Deadline &Until) {
    pollfd Wanted{Socket, POLLIN, 0};
    while (poll(&Wanted, 1, 50) <= 0)
      if (Until.expired() || overflows(Out) || overflows(Err))
        return Silent;
    return recv(Socket, &Last, sizeof Last, 0) == sizeof Last ? Replied
                                                              : HungUp;
  }

  ProcessResult fork(const Deadline &Until) {
    send(Socket, "", 1, MSG_NOSIGNAL);
    const Event Heard = await(allowance(Until));
    Healthy = Heard == Replied && !Last.Littered;
    if (Heard == Silent)
      return finish({.End = Ending::Cancelled}, Until);
    if (Heard == HungUp)
      return finish({.End = Ending::Signalled, .Code = SIGKILL}, Until);
    const int Status = Last.WaitStatus;
    return finish(WIFEXITED(Status)
                      ? ProcessResult{Ending::Exited, WEXITSTATUS(Status)}
                      : ProcessResult{Ending::Signalled, WTERMSIG(Status)},
                  Until);
  }

  /// Adds the output, and tells our own time limit from the caller's.
  ProcessResult finish(ProcessResult Ran, const Deadline &Until) const {
    if (Ran.End == Ending::Cancelled && !Until.expired())
      Ran.End = Ending::TimedOut;
    if (!capture(Out, Ran.Out) || !capture(Err, Ran.Err))
      Ran.End = Ending::TooMuchOutput;
    return Ran;
  }

  std::unique_ptr<Process> Program;
  Limits Limit;
  /// The sandbox's fingerprint when it froze.
  uint64_t Files = 0;
  bool Healthy = true;

private:
  static uint64_t sizeOf(int File) {
    struct stat Status = {};
    fstat(File, &Status);
    return Status.st_size;
  }

  bool overflows(int File) const {
    return Limit.OutputBytes && sizeOf(File) > Limit.OutputBytes;
  }

  bool capture(int File, std::string &Text) const {
    if (overflows(File))
      return false;
    const uint64_t Size = sizeOf(File);
    Text.resize(Size);
    Text.resize(std::max<ssize_t>(pread(File, Text.data(), Size, 0), 0));
    return true;
  }

  int Socket = -1, Out = -1, Err = -1;
  Reply Last{};
};

Runner::Runner(Station &At, const Suite &Tests, std::vector<TestId> Group,
               ArrayRef<unsigned> Watched, RunPart Part)
    : At(At), Tests(Tests), Group(std::move(Group)), Watched(Watched),
      Part(std::move(Part)),
      CanFork(Tests.tests()[this->Group.front()].Direct || this->Part.Process) {
  std::ranges::fill(At.Board->Missed, false);
  std::ranges::fill(At.Board->Loaded, false);
}

Runner::~Runner() = default;

bool Runner::missedSwitches() const {
  return llvm::any_of(Watched,
                      [&](unsigned Site) { return At.Board->Missed[Site]; });
}

/// The last run was a wrong program with the board in its memory, so all that
/// this one reads is written anew.
void Runner::post(const Trial &What, ArrayRef<unsigned> Sites) {
  Board &Shared = *At.Board;
  std::ranges::fill(Shared.Watched, false);
  for (unsigned Site : Sites) {
    Shared.Watched[Site] = true;
    Shared.Arm[Site] = 0;
  }
  for (Switch On : What.On)
    Shared.Arm[On.Site] = On.Arm;
  for (auto [Index, Arm] : llvm::enumerate(What.Followers))
    Shared.Followers[Index] = {Arm, Follower::Together};
  const auto Ticks =
      What.Budget.Cpu / std::chrono::microseconds(TickMicroseconds);
  Shared.Serve = false;
  Shared.Skipped = 0;
  std::ranges::fill(Shared.Complaint, 0);
  llvm::copy(Part.Complaint.take_front(sizeof Shared.Complaint - 1),
             Shared.Complaint);
  Shared.Now = {.StepLimit = What.Budget.Steps,
                .TickLimit = static_cast<uint64_t>(Ticks) + 1,
                .UsualSteps = What.Budget.UsualSteps,
                .HoleSite = What.On.empty() ? MaxSites : What.On.front().Site,
                .FollowerCount = static_cast<uint32_t>(What.Followers.size()),
                .CountsToComplaint = What.CountsToComplaint,
                .InHole = Idle};
}

void Runner::prepare(Command &What) const {
  if (Part.Process)
    What = Part.Process->within(std::move(What));
  What.Env[BoardVariable] = At.BoardPath;
  What.Limit.StackBytes = WovenStackBytes;
}

TestResult Runner::judge(const ProcessResult &Ran) const {
  if (Part.Process && Ran.End == Ending::Exited)
    return {.Result = Outcome::Failed,
            .Output = llvm::join_items('\0', Ran.Out, Ran.Err,
                                       std::to_string(Ran.Code))};
  if (Part.Process)
    return {Ran.End == Ending::Cancelled ? Outcome::Cancelled
                                         : Outcome::Crashed};
  TestResult Made = Tests.judge(Group, Ran);
  if (At.Board->Now.Stopped == Stop::Complained && !Part.Complaint.empty()) {
    // How much more it printed before it was stopped is a matter of chance.
    const size_t Where = Made.Output.find(Part.Complaint);
    Made.Output = Made.Output.substr(0, Made.Output.find('\n', Where));
    Made.Result = Outcome::Failed;
  }
  return Made;
}

Expected<TestResult> Runner::runAnew(const Deadline &Until) {
  if (!Part.Counted.empty())
    return TestResult{Outcome::Cancelled};
  if (Part.Process) {
    Command What = Tests.command(Group);
    prepare(What);
    TRY(At.Box->reset());
    return judge(TRY(At.Box->run(What, Until)));
  }
  return Tests.run(*At.Box, Group, Until,
                   [&](Command &What) { prepare(What); });
}

Expected<TestResult> Runner::runForked(const Trial &What,
                                       const Deadline &Until) {
  if (!Live) {
    Command Start = Tests.command(Group);
    prepare(Start);
    // Else each fork would look up the same symbols again.
    Start.Env["LD_BIND_NOW"] = "1";
    if (!Part.Counted.empty())
      post({}, Part.Counted);
    At.Board->Serve = true;
    At.Board->Skipped = Part.Skipped;
    auto Fresh = std::make_unique<Server>();
    TRY(Fresh->start(*At.Box, std::move(Start)));
    const Deadline Allowed = Fresh->allowance(Until);
    if (Fresh->await(Allowed) != Server::Replied) {
      // It declined or never got there, and ran on as this trial.
      CanFork = false;
      const ProcessResult Ran =
          Fresh->finish(Fresh->Program->wait(Allowed), Until);
      if (!Part.Counted.empty() ||
          StringRef(Ran.Err).contains("symbol lookup error"))
        return runAnew(Until);
      return judge(Ran);
    }
    post(What, Watched);
    Fresh->Files = At.Box->fingerprint();
    Live = std::move(Fresh);
  }
  At.Board->Now.MemoryLimitKiB = Live->Limit.MemoryBytes >> 10;
  const ProcessResult Ran = Live->fork(Until);
  if (!Live->Healthy || Live->Files != At.Box->fingerprint())
    Live.reset();
  return judge(Ran);
}

Expected<TrialResult> Runner::run(const Trial &What, const Deadline &Until) {
  post(What, Watched);
  TrialResult Result;
  Result.Test = TRY(CanFork ? runForked(What, Until) : runAnew(Until));
  Result.Seen = At.Board->Now;
  // A test that is expected to fail would pass by our stopping it.
  if (Result.Seen.Stopped != Stop::None && Result.Test.passed())
    Result.Test.Result = Outcome::Failed;
  for (size_t Index = 0; Index < What.Followers.size(); ++Index)
    Result.Parted.push_back(At.Board->Followers[Index].Parted);
  return Result;
}

} // namespace repair::woven
