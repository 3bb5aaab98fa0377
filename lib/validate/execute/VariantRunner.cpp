#include "validate/execute/VariantRunner.h"

#include "core/Counter.h"
#include "runtime/Images.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace repair::schemata {

using namespace control;

static Counter NumForked("run.forked");
static Counter NumAdvanced("run.servers-advanced");
static Counter NumSpoiled("run.servers-spoiled");
static Counter NumRestarted("run.restarted");
static Counter NumStalled("run.stalled");
static Counter NumOverBudget("run.over-budget");

/// A schema function's frame holds the temporaries of all its variants.
static constexpr uint64_t SchemaStackBytes = 64U << 20;

static Error systemFailure(StringRef Action) {
  return fail("cannot {0}: {1}", Action, llvm::errnoAsErrorCode().message());
}

static constexpr std::chrono::microseconds Tick(TickMicroseconds);

RunBudget RunBudget::after(const VariantResult &Control) {
  RunBudget Budget = least();
  if (!Control.overBudget()) {
    Budget.UsualSteps = Control.Seen.Steps;
    Budget.Steps += 20 * Control.Seen.Steps;
    Budget.Cpu += 3 * Control.Seen.Ticks * Tick;
  }
  return Budget;
}

RunBudget RunBudget::times(unsigned Scale) const {
  // A test that is long as it is will not become many times longer.
  return {Steps * Scale,
          Cpu * std::min(Scale, 2U) + least().Cpu * (std::max(Scale, 2U) - 2),
          UsualSteps, Waits * static_cast<unsigned>(std::sqrt(Scale)),
          EnoughSteps};
}

Expected<std::unique_ptr<SchemaSandbox>>
SchemaSandbox::open(Workspace &Space, std::shared_ptr<const Build> Built) {
  auto Sandboxed = std::make_unique<SchemaSandbox>();
  Sandboxed->Box = TRY(Space.sandbox(std::move(Built)));
  Sandboxed->ControlPath = joinPath(Sandboxed->Box->exchangeDir(), "switches");
  TRY(writeFile(Sandboxed->ControlPath + ".so", schemataImage()));
  // Written out in full, so that a full disk is an error here and not a fault
  // in the mapping later.
  TRY(writeFile(Sandboxed->ControlPath,
                std::string(sizeof(control::ControlBlock), '\0')));
  const int File = ::open(Sandboxed->ControlPath.c_str(), O_RDWR | O_CLOEXEC);
  void *Mapped = mmap(nullptr, sizeof(control::ControlBlock),
                      PROT_READ | PROT_WRITE, MAP_SHARED, File, 0);
  close(File);
  if (Mapped == MAP_FAILED)
    return systemFailure("map '" + Sandboxed->ControlPath + "'");
  Sandboxed->Block = static_cast<control::ControlBlock *>(Mapped);
  return Sandboxed;
}

SchemaSandbox::~SchemaSandbox() {
  if (Block)
    munmap(Block, sizeof *Block);
}

/// A test that may be frozen at a site.
class VariantRunner::Server {
public:
  enum Status { Replied, HungUp, Silent };

  explicit Server(RunState &Now) : Now(Now) {}

  ~Server() {
    Program.reset();
    for (int Descriptor : {Socket, Out, Err})
      close(Descriptor);
  }

  Error start(Sandbox &Box, Command Cmd) {
    int Ends[2];
    Out = memfd_create("stdout", MFD_CLOEXEC);
    Err = memfd_create("stderr", MFD_CLOEXEC);
    if (Out < 0 || Err < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends) != 0)
      return systemFailure("start a fork server");
    Socket = Ends[0];
    const auto CloseTheirs = llvm::make_scope_exit([&] { close(Ends[1]); });
    Cmd.Descriptors = {{1, Out}, {2, Err}, {ServerSocket, Ends[1]}};
    Limit = Cmd.Limit;
    // The limit is for each fork, not for the server.
    Cmd.Limit.Wall = {};
    TRY(Box.reset());
    Program = TRY(Box.start(Cmd));
    return Error::success();
  }

  Deadline allowance(const Deadline &Until) const {
    return Limit.Wall > Seconds::zero() ? Until.within(Limit.Wall) : Until;
  }

  /// A run that has reached a site is given up once it has stood still for
  /// `LongestWait`. A busy machine slows a run, but does not stop it.
  Status await(const Deadline &Until, Seconds LongestWait = Seconds::max()) {
    pollfd Wanted{Socket, POLLIN, 0};
    uint64_t Work = 0;
    for (Stopwatch Still; poll(&Wanted, 1, 50) <= 0;) {
      if (Until.expired() || overflows(Out) || overflows(Err))
        return Silent;
      const uint64_t Before = std::exchange(Work, Now.Steps + Now.Ticks);
      if (Work != Before || Work == 0) {
        Still = {};
      } else if (Still.elapsed() > LongestWait) {
        ++NumStalled;
        Now.Stopped = StopReason::OverBudget;
        return Silent;
      }
    }
    return recv(Socket, &Last, sizeof Last, 0) == sizeof Last ? Replied
                                                              : HungUp;
  }

  Status give(Order Next, const Deadline &Until,
              Seconds LongestWait = Seconds::max()) {
    send(Socket, &Next, 1, MSG_NOSIGNAL);
    const Status Answer = await(allowance(Until), LongestWait);
    Healthy = Answer == Replied && !Last.LeftChildren;
    return Answer;
  }

  /// False if the copy declined, or ran to its end.
  bool advance(const Deadline &Until) {
    return give(Order::Advance, Until) == Replied && Last.IsReady;
  }

  /// For a test that is not to serve.
  ProcessResult runOn(const Deadline &Until, Seconds LongestWait) {
    const Deadline Allowed = allowance(Until);
    return finish(await(Allowed, LongestWait) == Silent
                      ? ProcessResult{.End = Ending::Cancelled}
                      : Program->wait(Allowed),
                  Until);
  }

  ProcessResult fork(const Deadline &Until, Seconds LongestWait) {
    const Status Answer = give(Order::Run, Until, LongestWait);
    if (Answer == Silent)
      return finish({.End = Ending::Cancelled}, Until);
    if (Answer == HungUp)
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
  /// The sandbox's files when it froze, and the same for the copy that serves
  /// in its place, if one does.
  std::unique_ptr<Snapshot> Files, AdvancedFiles;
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

  RunState &Now;
  int Socket = -1, Out = -1, Err = -1;
  Reply Last{};
};

VariantRunner::VariantRunner(SchemaSandbox &Sandboxed, const Testbed &Env,
                             std::vector<TestId> Group,
                             ArrayRef<unsigned> Watched, RunPart Part)
    : Sandboxed(Sandboxed), Tests(Env.Tests), Group(std::move(Group)),
      Watched(Watched), Part(std::move(Part)),
      IsDirect(Tests.tests()[this->Group.front()].Direct || this->Part.Process),
      CanFork(IsDirect) {
  for (const TestId Id : this->Group)
    if (const TestResult &First = Env.Before.Results[Id];
        First.Result <= Outcome::Crashed)
      UsualWall += First.Wall;
  std::ranges::fill(Sandboxed.Block->Missed, false);
  std::ranges::fill(Sandboxed.Block->Loaded, false);
}

VariantRunner::~VariantRunner() = default;

void VariantRunner::watch(ArrayRef<unsigned> Sites, const Deadline &Until) {
  Watched = Sites;
  Advances = false;
  if (Live && std::exchange(Live->AdvancedFiles, {})) {
    Live->give(Order::Retreat, Until);
    restoreOrDropServer();
  }
}

Error VariantRunner::findLandmarks(const RunBudget &ToFailure,
                                   const Deadline &Until) {
  // Fewer may be entered by chance, by a run that goes wrong.
  constexpr unsigned Fewest = 4;
  const VariantResult Ran =
      TRY(run({.Budget = {.Cpu = ToFailure.Cpu + Seconds(0.25), .Waits = 1},
               .FindsLandmarks = true},
              Until));
  if (Ran.Seen.Marks.Count >= Fewest && Ran.Seen.Stopped != StopReason::None)
    Marks = Ran.Seen.Marks;
  return Error::success();
}

std::optional<Seconds> VariantRunner::timeToLandmarks() const {
  if (Marks.Count == 0)
    return std::nullopt;
  return Marks.Ticks * Tick;
}

void VariantRunner::restoreOrDropServer() {
  if (!Live->Healthy ||
      !(Live->AdvancedFiles ? Live->AdvancedFiles : Live->Files)->restore()) {
    ++NumSpoiled;
    Live.reset();
  }
}

void VariantRunner::advanceServer(const Deadline &Until) {
  post({}, Watched);
  Sandboxed.Block->Serve = true;
  Advances = Live->advance(Until) && Live->Healthy;
  NumAdvanced += Advances;
  if (Advances)
    Live->AdvancedFiles = Sandboxed.Box->snapshot();
  restoreOrDropServer();
}

bool VariantRunner::missedSwitches() const {
  return llvm::any_of(
      Watched, [&](unsigned Site) { return Sandboxed.Block->Missed[Site]; });
}

/// The last run was a wrong program with the control block in its memory, so
/// all that this one reads is written anew.
void VariantRunner::post(const VariantRun &Request, ArrayRef<unsigned> Sites) {
  ControlBlock &Shared = *Sandboxed.Block;
  std::ranges::fill(Shared.Watched, false);
  for (unsigned Site : Sites) {
    Shared.Watched[Site] = true;
    Shared.Variant[Site] = 0;
  }
  for (Switch On : Request.On)
    Shared.Variant[On.Site] = On.Variant;
  for (auto [Index, Variant] : llvm::enumerate(Request.Shadows))
    Shared.Shadows[Index] = {Variant, Shadow::Equivalent};
  const auto Ticks = Request.Budget.Cpu / Tick;
  Shared.Serve = false;
  Shared.Skipped = 0;
  std::ranges::fill(Shared.FailureText, 0);
  llvm::copy(Part.FailureText.take_front(sizeof Shared.FailureText - 1),
             Shared.FailureText);
  Shared.Now = {
      .StepLimit = Request.Budget.Steps,
      .TickLimit = static_cast<uint64_t>(Ticks) + 1,
      .EnoughSteps = CanFork ? Request.Budget.EnoughSteps : UINT64_MAX,
      .UsualSteps = Request.Budget.UsualSteps,
      .ComparedSite = Request.On.empty() ? MaxSites : Request.On.front().Site,
      .ShadowCount = static_cast<uint32_t>(Request.Shadows.size()),
      .CountsToFailure = Request.CountsToFailure,
      .FollowsOriginal = Request.FollowsOriginal,
      .FindsLandmarks = Request.FindsLandmarks,
      .Marks = Marks,
      .Evaluating = Idle};
}

void VariantRunner::prepare(Command &Cmd) const {
  if (Part.Process)
    Cmd = Part.Process->within(std::move(Cmd));
  Cmd.Env[ControlVariable] = Sandboxed.ControlPath;
  Cmd.Limit.StackBytes = SchemaStackBytes;
}

std::string VariantRunner::describeWrites() const {
  return Part.Process->WritesFiles
             ? llvm::utohexstr(Sandboxed.Box->digestOfWrites().value_or(0))
             : "";
}

TestResult VariantRunner::judge(const ProcessResult &Ran) const {
  const bool IsForScript = Part.Process && !Part.JudgesItself;
  if (IsForScript && Ran.End == Ending::Exited)
    return {.Result = Outcome::Failed,
            .Output =
                llvm::join_items('\0', Ran.Out, Ran.Err + describeWrites(),
                                 std::to_string(Ran.Code))};
  if (IsForScript)
    return {Ran.End == Ending::Cancelled ? Outcome::Cancelled
                                         : Outcome::Crashed};
  TestResult Result = Tests.judge(Group, Ran);
  if (Sandboxed.Block->Now.Stopped == StopReason::PrintedFailure &&
      !Part.FailureText.empty()) {
    // How much more it printed before it was stopped is a matter of chance.
    const size_t Where = Result.Output.find(Part.FailureText);
    Result.Output = Result.Output.substr(0, Result.Output.find('\n', Where));
    Result.Result = Outcome::Failed;
  }
  return Result;
}

Seconds VariantRunner::longestWait(const VariantRun &Request) const {
  return Request.Budget.Waits
             ? Request.Budget.Waits * Seconds(0.25) + 2 * UsualWall
             : Seconds::max();
}

Expected<TestResult> VariantRunner::runAnew(const VariantRun &Request,
                                            const Deadline &Until) {
  if (!Part.Counted.empty())
    return TestResult{Outcome::Cancelled};
  if (!IsDirect)
    return Tests.run(*Sandboxed.Box, Group, Until,
                     [&](Command &Cmd) { prepare(Cmd); });
  Command Cmd = Tests.command(Group);
  prepare(Cmd);
  Server Alone(Sandboxed.Block->Now);
  TRY(Alone.start(*Sandboxed.Box, std::move(Cmd)));
  return judge(Alone.runOn(Until, longestWait(Request)));
}

Expected<TestResult> VariantRunner::runForked(const VariantRun &Request,
                                              const Deadline &Until) {
  if (!Live) {
    Command Start = Tests.command(Group);
    prepare(Start);
    // Else each fork would look up the same symbols again.
    Start.Env["LD_BIND_NOW"] = "1";
    if (!Part.Counted.empty())
      post({}, Part.Counted);
    Sandboxed.Block->Serve = true;
    Sandboxed.Block->Skipped = Part.Skipped;
    auto Fresh = std::make_unique<Server>(Sandboxed.Block->Now);
    TRY(Fresh->start(*Sandboxed.Box, std::move(Start)));
    const Deadline Allowed = Fresh->allowance(Until);
    if (Fresh->await(Allowed) != Server::Replied) {
      // It declined or never got there, and ran on as this trial.
      CanFork = false;
      Sandboxed.MetThreads |= Sandboxed.Block->HasThreads;
      const ProcessResult Ran =
          Fresh->finish(Fresh->Program->wait(Allowed), Until);
      if (!Part.Counted.empty() ||
          StringRef(Ran.Err).contains("symbol lookup error"))
        return runAnew(Request, Until);
      return judge(Ran);
    }
    post(Request, Watched);
    Fresh->Files = Sandboxed.Box->snapshot();
    Live = std::move(Fresh);
  }
  if (Advances && !Live->AdvancedFiles) {
    advanceServer(Until);
    post(Request, Watched);
    return runForked(Request, Until);
  }
  Sandboxed.Block->Now.MemoryLimitKiB = Live->Limit.MemoryBytes >> 10;
  TestResult Result = judge(Live->fork(Until, longestWait(Request)));
  restoreOrDropServer();
  return Result;
}

Expected<VariantResult> VariantRunner::run(const VariantRun &Request,
                                           const Deadline &Until) {
  post(Request, Watched);
  VariantResult Result;
  Result.Test =
      TRY(CanFork ? runForked(Request, Until) : runAnew(Request, Until));
  Result.Seen = Sandboxed.Block->Now;
  ++(CanFork ? NumForked : NumRestarted);
  NumOverBudget += Result.overBudget();
  // A test that is expected to fail would pass by our stopping it.
  if (Result.Seen.Stopped != StopReason::None && Result.Test.passed())
    Result.Test.Result = Outcome::Failed;
  if (Result.Seen.Stopped == StopReason::FarEnough &&
      (Part.FailureText.empty() ||
       !StringRef(Result.Test.Output).contains(Part.FailureText)))
    Result.Test.Result = Outcome::Passed;
  for (size_t Index = 0; Index < Request.Shadows.size(); ++Index)
    Result.Diverged.push_back(Sandboxed.Block->Shadows[Index].Diverged);
  return Result;
}

} // namespace repair::schemata
