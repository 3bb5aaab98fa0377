// A subreaper (PR_SET_CHILD_SUBREAPER), as a container's init is.
//
//   clang-repair -> reaper -> test -> daemon
//
// When the test exits, the kernel makes the daemon a child of the reaper and
// not of init, whatever session or group it has joined. So killing children
// until `waitpid` finds none ends every descendant. The reaper holds one end of
// a socket, and the kernel closes ours however we die, so it always gets to do
// so.
#include "sandbox/Reaper.h"

#include "sandbox/Descendants.h"
#include "support/Descriptor.h"
#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace repair {
namespace {

constexpr Seconds SamplePeriod{0.04};

/// Calls `Work` in a new process, on `Stack`.
template <size_t Size>
pid_t cloneOnto(std::array<char, Size> &Stack, int Flags,
                llvm::function_ref<void()> &Work, pid_t *Id = nullptr) {
  auto Enter = [](void *Argument) {
    (*static_cast<llvm::function_ref<void()> *>(Argument))();
    return 0;
  };
  return clone(Enter, Stack.data() + Size,
               CLONE_VM | Flags | (Id ? CLONE_PARENT_SETTID : 0), &Work, Id);
}

void closeRange(unsigned First, unsigned Last) {
  if (First > Last || syscall(SYS_close_range, First, Last, 0) == 0)
    return;
  Last = std::min<long>(Last, std::min(sysconf(_SC_OPEN_MAX), 1L << 16));
  for (unsigned Number = First; Number <= Last; ++Number)
    close(static_cast<int>(Number));
}

void closeAllBut(ArrayRef<int> Sorted) {
  unsigned Next = 0;
  for (const int Number : Sorted) {
    if (Number > 0)
      closeRange(Next, Number - 1);
    Next = Number + 1;
  }
  closeRange(Next, ~0U);
}

/// Shows the new PID namespace. Root could change the machine through the rest.
bool mountProc() {
  constexpr unsigned long Flags = MS_NOSUID | MS_NODEV | MS_NOEXEC;
  if (mount("proc", "/proc", "proc", Flags, nullptr) != 0)
    return false;
  if (geteuid() == 0)
    for (const char *Path : {"/proc/sys", "/proc/sysrq-trigger"})
      if (mount(Path, Path, nullptr, MS_BIND, nullptr) == 0)
        mount(nullptr, Path, nullptr, MS_BIND | MS_REMOUNT | MS_RDONLY | Flags,
              nullptr);
  return true;
}

class Reaper {
public:
  explicit Reaper(ReaperPlan &Plan)
      : Plan(Plan), Calls(Plan.ReaperOpts.Calls) {}

  void run() {
    if (!start())
      return;
    notifyParent();
    watch();
    Plan.Wall = Clock.elapsed();
    const bool Lingers = Plan.Lingers && !Stopped;
    if (!Lingers)
      endAll();
    for (const int Stream : {0, 1})
      drain(Stream);
    recordResult();
    notifyParent();
    if (Lingers) {
      ResultSent = true;
      watch();
      endAll();
    }
  }

private:
  void notifyParent() const { send(Plan.ControlSocket, "", 1, MSG_NOSIGNAL); }

  bool start() {
    for (int Signal = 1; Signal < NSIG; ++Signal)
      signal(Signal, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (Plan.makesProcessNamespace() &&
        !checkStep(Plan, "mount /proc", mountProc()))
      return false;
    sigset_t Child;
    sigemptyset(&Child);
    sigaddset(&Child, SIGCHLD);
    alignas(16) std::array<char, 32 << 10> Stack;
    auto Become = [&] { execProgram(Plan, Calls); };
    llvm::function_ref<void()> Work = Become;
    Program = cloneOnto(Stack, CLONE_VFORK | SIGCHLD, Work);
    if (!checkStep(Plan, "make a process", Program > 0))
      return false;
    if (Plan.FailedStep) {
      waitpid(Program, nullptr, 0);
      return false;
    }
    for (auto [Ours, Theirs] : Plan.Descriptors)
      close(Ours);
    Calls.attach();
    Exits = Descriptor(signalfd(-1, &Child, SFD_NONBLOCK));
    return true;
  }

  /// Moves some of a stream to its file, and says how much.
  ssize_t capture(int Stream) {
    if (Plan.Pipes[Stream] < 0)
      return 0;
    std::array<char, 32 << 10> Buffer;
    ssize_t Size = read(Plan.Pipes[Stream], Buffer.data(), Buffer.size());
    if (Size < 0 || (Size > 0 && ResultSent))
      return 0;
    const uint64_t Most = Plan.Limit.OutputBytes;
    const bool Overflows = Most && Captured[Stream] + Size > Most;
    if (Size == 0 || Overflows)
      Plan.Pipes[Stream] = -1;
    if (Overflows)
      Size = static_cast<ssize_t>(Most - Captured[Stream]);
    Captured[Stream] += Size;
    if (write(Plan.Captures[Stream], Buffer.data(), Size) != Size || Overflows)
      Stopped = Ending::TooMuchOutput;
    return Size;
  }

  /// Takes what the pipe holds now: a process that lingers may never stop.
  void drain(int Stream) {
    int Waiting = 0;
    ioctl(Plan.Pipes[Stream], FIONREAD, &Waiting);
    for (ssize_t Size = 1; Waiting > 0 && Size > 0; Waiting -= int(Size))
      Size = capture(Stream);
  }

  /// Collects the children that have ended. False if there are none left.
  bool reap(int Options) {
    int Status = 0;
    pid_t Ended = 0;
    while ((Ended = waitpid(-1, &Status, Options | __WALL)) > 0) {
      Options = WNOHANG;
      if (Ended == Program)
        ProgramStatus = Status;
    }
    return Ended == 0;
  }

  bool isTimed() const { return Plan.Limit.Wall.count() > 0 && !ResultSent; }
  bool awaitsEnd() const { return !ProgramStatus || ResultSent; }
  bool samples() const { return Plan.Limit.MemoryBytes || Plan.SamplesCpu; }

  /// Ends only the largest process, so that a server survives its worker.
  void sample() {
    const ResourceUse Use = useOfDescendants();
    Plan.CpuSoFar = Seconds(Use.CpuSeconds);
    PeakBytes = std::max(PeakBytes, Use.Bytes);
    if (Plan.Limit.MemoryBytes && Use.Bytes > Plan.Limit.MemoryBytes) {
      kill(Use.Largest, SIGKILL);
      RanOutOfMemory = true;
    }
    NextSample = Clock.elapsed() + SamplePeriod;
  }

  int millisecondsToNextCheck() const {
    Seconds Next = Clock.elapsed() + std::chrono::hours(1);
    if (isTimed())
      Next = std::min(Next, Plan.Limit.Wall);
    if (samples())
      Next = std::min(Next, NextSample);
    return std::max(0, int((Next - Clock.elapsed()).count() * 1000) + 1);
  }

  void watch() {
    while (awaitsEnd() && !Stopped) {
      std::array<pollfd, 5> Events = {{{Plan.Pipes[0], POLLIN},
                                       {Plan.Pipes[1], POLLIN},
                                       {Exits.get(), POLLIN},
                                       {Plan.ControlSocket, POLLIN},
                                       {Calls.listener(), POLLIN}}};
      poll(Events.data(), Events.size(), millisecondsToNextCheck());
      for (const int Stream : {0, 1})
        if (Events[Stream].revents)
          capture(Stream);
      Calls.serve(Events[4].revents);
      signalfd_siginfo Exit;
      if (Events[2].revents && read(Exits.get(), &Exit, sizeof(Exit)) > 0)
        reap(WNOHANG);
      if (!awaitsEnd())
        return;
      if (Events[3].revents)
        Stopped = Ending::Cancelled;
      else if (isTimed() && Clock.elapsed() > Plan.Limit.Wall)
        Stopped = Ending::TimedOut;
      else if (samples() && Clock.elapsed() > NextSample)
        sample();
    }
  }

  /// Orphans become our children, so this reaches daemons too.
  void endAll() {
    if (!ProgramStatus)
      kill(Program, SIGKILL);
    // After so long, the group's id may be another's.
    if (!ResultSent)
      kill(-Program, SIGKILL);
    const bool OwnsNamespace = Plan.makesProcessNamespace();
    while (reap(WNOHANG)) {
      const bool Killed =
          OwnsNamespace ? kill(-1, SIGKILL) == 0 : killChildren();
      if (!Killed && ProgramStatus)
        return;
      reap(0);
    }
  }

  void recordResult() {
    Plan.PeakMemoryBytes = PeakBytes;
    rusage Use{};
    getrusage(RUSAGE_CHILDREN, &Use);
    for (const timeval &Time : {Use.ru_utime, Use.ru_stime})
      Plan.Cpu += std::chrono::seconds(Time.tv_sec) +
                  std::chrono::microseconds(Time.tv_usec);
    const int Status = ProgramStatus.value_or(SIGKILL);
    Plan.Code = WIFEXITED(Status) ? WEXITSTATUS(Status) : WTERMSIG(Status);
    if (RanOutOfMemory && Stopped != Ending::Cancelled)
      Plan.End = Ending::OutOfMemory;
    else if (Stopped)
      Plan.End = *Stopped;
    else if (WIFEXITED(Status))
      Plan.End = Ending::Exited;
    else if (Plan.Code == SIGXFSZ)
      Plan.End = Ending::TooMuchOutput;
  }

  ReaperPlan &Plan;
  supervisor::Supervisor Calls;
  Stopwatch Clock;
  Descriptor Exits;
  pid_t Program = -1;
  std::optional<int> ProgramStatus;
  std::optional<Ending> Stopped;
  bool RanOutOfMemory = false;
  /// The result has been given, and only what the program left runs on.
  bool ResultSent = false;
  uint64_t PeakBytes = 0;
  Seconds NextSample = SamplePeriod;
  std::array<uint64_t, 2> Captured{};
};

/// A signal to our group, or from our terminal, must not reach the reaper.
void detachFromUs(const ReaperPlan &Plan) {
  setpgid(0, 0);
  prctl(PR_SET_NAME, "repair-reaper");
  closeAllBut(Plan.Kept);
  if (const Descriptor Terminal{open("/dev/tty", O_RDONLY | O_NONBLOCK)})
    ioctl(Terminal.get(), TIOCNOTTY);
}

/// The reaper proper is in a PID namespace, and the first process of a new one.
void reapInNamespaces(ReaperPlan &Plan) {
  for (const int Namespace : Plan.Confine.Namespaces)
    if (!checkStep(Plan, "enter its namespaces", setns(Namespace, 0) == 0))
      return;
  alignas(16) std::array<char, 256 << 10> Stack;
  auto Keep = [&] { Reaper(Plan).run(); };
  llvm::function_ref<void()> Work = Keep;
  // Only a supervisor can tell a sandbox that its own IPC namespace was used.
  const int Flags =
      (Plan.ReaperOpts.JoinsProcesses ? 0 : CLONE_NEWPID | CLONE_NEWNS) |
      (Plan.ReaperOpts.Calls.Filter ? 0 : CLONE_NEWIPC);
  const pid_t Inner =
      cloneOnto(Stack, Flags | CLONE_FILES, Work, Plan.ReaperOpts.FirstProcess);
  if (checkStep(Plan, "make its namespaces", Inner > 0))
    syscall(SYS_wait4, Inner, nullptr, __WALL, nullptr);
}

} // namespace

bool checkStep(ReaperPlan &Plan, const char *Step, bool Succeeded) {
  if (!Succeeded) {
    Plan.FailedStep = Step;
    Plan.FailedCode = errno;
  }
  return Succeeded;
}

bool runInSharedMemory(int Flags, llvm::function_ref<void()> Work) {
  sigset_t All;
  sigset_t Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  alignas(16) std::array<char, 384 << 10> Stack;
  const pid_t Child = cloneOnto(Stack, Flags, Work);
  // The bare call leaves alone the thread state that the child is using.
  while (Child > 0 && syscall(SYS_wait4, Child, nullptr, __WALL, nullptr) < 0 &&
         errno == EINTR)
    ;
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return Child > 0;
}

void runReaper(ReaperPlan &Plan) {
  checkStep(Plan, "make a process", runInSharedMemory(0, [&] {
              detachFromUs(Plan);
              if (Plan.Confine.Namespaces.empty())
                Reaper(Plan).run();
              else
                reapInNamespaces(Plan);
            }));
  shutdown(Plan.ControlSocket, SHUT_WR);
}

} // namespace repair
