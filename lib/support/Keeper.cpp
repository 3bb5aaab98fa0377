#include "support/Keeper.h"

#include "support/Descendants.h"
#include "support/Descriptor.h"
#include <array>
#include <csignal>
#include <fcntl.h>
#include <linux/capability.h>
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
                llvm::function_ref<void()> &Work) {
  auto Enter = [](void *Argument) {
    (*static_cast<llvm::function_ref<void()> *>(Argument))();
    return 0;
  };
  return clone(Enter, Stack.data() + Size, CLONE_VM | Flags, &Work);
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

/// Notes a failed step in the plan.
bool attempt(KeeperPlan &Plan, const char *Step, bool Succeeded) {
  if (!Succeeded) {
    Plan.FailedStep = Step;
    Plan.FailedCode = errno;
  }
  return Succeeded;
}

void applyLimits(const Limits &Limit) {
  auto Set = [](auto Resource, uint64_t Value) {
    rlimit Now{};
    getrlimit(Resource, &Now);
    Now.rlim_cur = std::min<rlim_t>(Value, Now.rlim_max);
    setrlimit(Resource, &Now);
  };
  Set(RLIMIT_CORE, 0);
  if (Limit.FileBytes)
    Set(RLIMIT_FSIZE, Limit.FileBytes);
  if (Limit.StackBytes)
    Set(RLIMIT_STACK, Limit.StackBytes);
}

bool placeDescriptors(KeeperPlan &Plan) {
  // Move all out of the way first: one's target may be another's source.
  int Free = 0;
  for (auto [Ours, Theirs] : Plan.Descriptors)
    Free = std::max({Free, Ours + 1, Theirs + 1});
  Free = std::max(Free, Plan.Kept.back() + 1);
  for (const int Number : Plan.Kept)
    fcntl(Number, F_SETFD, FD_CLOEXEC);
  int Moved = Free;
  for (auto [Ours, Theirs] : Plan.Descriptors)
    if (dup3(Ours, Moved++, O_CLOEXEC) < 0)
      return false;
  for (auto [Ours, Theirs] : Plan.Descriptors)
    if (dup2(Free++, Theirs) < 0)
      return false;
  return true;
}

/// Root keeps its power over files and users, but not over the mounts.
bool dropCapabilities() {
  constexpr std::array Harmless = {
      CAP_CHOWN,  CAP_DAC_OVERRIDE, CAP_FOWNER,           CAP_FSETID, CAP_KILL,
      CAP_SETGID, CAP_SETUID,       CAP_NET_BIND_SERVICE, CAP_NET_RAW};
  for (int Power = 0; prctl(PR_CAPBSET_READ, Power) >= 0; ++Power)
    if (!llvm::is_contained(Harmless, Power) &&
        prctl(PR_CAPBSET_DROP, Power) != 0)
      return false;
  return true;
}

bool restrictSelf(const Confinement &Confine) {
  if (Confine.Namespaces.empty() && Confine.Landlock < 0)
    return true;
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         (Confine.Namespaces.empty() || dropCapabilities()) &&
         (Confine.Landlock < 0 ||
          syscall(SYS_landlock_restrict_self, Confine.Landlock, 0) == 0);
}

/// Searches as `execvp` does, and returns only on failure.
void executeFirstFound(KeeperPlan &Plan) {
  int Reason = ENOENT;
  for (char *Path : ArrayRef(Plan.Paths).drop_back()) {
    execve(Path, &Plan.Args[1], Plan.Environment.data());
    if (errno == ENOEXEC) {
      Plan.Args[1] = Path;
      execve("/bin/sh", Plan.Args.data(), Plan.Environment.data());
    }
    if (errno != ENOENT && errno != ENOTDIR)
      Reason = errno;
  }
  errno = Reason;
}

void becomeProgram(KeeperPlan &Plan) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  applyLimits(Plan.Limit);
  if (!attempt(Plan, "enter its directory",
               !*Plan.Directory || chdir(Plan.Directory) == 0) ||
      !attempt(Plan, "confine it", restrictSelf(Plan.Confine)) ||
      !attempt(Plan, "pass its descriptors", placeDescriptors(Plan)))
    return;
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  executeFirstFound(Plan);
  attempt(Plan, "", false);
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

class Keeper {
public:
  explicit Keeper(KeeperPlan &Plan) : Plan(Plan) {}

  void run() {
    if (!start())
      return;
    tell();
    watch();
    Plan.Wall = Clock.elapsed();
    endAll();
    for (const int Stream : {0, 1})
      while (capture(Stream))
        ;
    conclude();
    tell();
  }

private:
  void tell() const { send(Plan.Line, "", 1, MSG_NOSIGNAL); }

  bool start() {
    for (int Signal = 1; Signal < NSIG; ++Signal)
      signal(Signal, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!Plan.Confine.Namespaces.empty() &&
        !attempt(Plan, "mount /proc", mountProc()))
      return false;
    sigset_t Child;
    sigemptyset(&Child);
    sigaddset(&Child, SIGCHLD);
    alignas(16) std::array<char, 32 << 10> Stack;
    auto Become = [&] { becomeProgram(Plan); };
    llvm::function_ref<void()> Work = Become;
    Program = cloneOnto(Stack, CLONE_VFORK | SIGCHLD, Work);
    if (!attempt(Plan, "make a process", Program > 0))
      return false;
    if (Plan.FailedStep) {
      waitpid(Program, nullptr, 0);
      return false;
    }
    for (auto [Ours, Theirs] : Plan.Descriptors)
      close(Ours);
    Exits = Descriptor(signalfd(-1, &Child, SFD_NONBLOCK));
    return true;
  }

  /// Moves some of a stream to its file. False if there was nothing.
  bool capture(int Stream) {
    if (Plan.Pipes[Stream] < 0)
      return false;
    std::array<char, 32 << 10> Buffer;
    ssize_t Size = read(Plan.Pipes[Stream], Buffer.data(), Buffer.size());
    if (Size < 0)
      return false;
    const uint64_t Most = Plan.Limit.OutputBytes;
    const bool Overflows = Most && Captured[Stream] + Size > Most;
    if (Size == 0 || Overflows)
      Plan.Pipes[Stream] = -1;
    if (Overflows)
      Size = static_cast<ssize_t>(Most - Captured[Stream]);
    Captured[Stream] += Size;
    if (write(Plan.Captures[Stream], Buffer.data(), Size) != Size || Overflows)
      Stopped = Ending::TooMuchOutput;
    return Size > 0;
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

  bool samples() const { return Plan.Limit.MemoryBytes || Plan.SamplesCpu; }

  /// Ends only the largest process, so that a server survives its worker.
  void sample() {
    const ResourceUse Use = useOfDescendants();
    Plan.CpuSoFar = Seconds(Use.CpuSeconds);
    Plan.PeakMemoryBytes = std::max(Plan.PeakMemoryBytes, Use.Bytes);
    if (Plan.Limit.MemoryBytes && Use.Bytes > Plan.Limit.MemoryBytes) {
      kill(Use.Largest, SIGKILL);
      RanOutOfMemory = true;
    }
    NextSample = Clock.elapsed() + SamplePeriod;
  }

  int millisecondsToNextCheck() const {
    Seconds Next = Clock.elapsed() + std::chrono::hours(1);
    if (Plan.Limit.Wall.count() > 0)
      Next = std::min(Next, Plan.Limit.Wall);
    if (samples())
      Next = std::min(Next, NextSample);
    return std::max(0, int((Next - Clock.elapsed()).count() * 1000) + 1);
  }

  void watch() {
    while (!ProgramStatus && !Stopped) {
      std::array<pollfd, 4> Events = {{{Plan.Pipes[0], POLLIN},
                                       {Plan.Pipes[1], POLLIN},
                                       {Exits.get(), POLLIN},
                                       {Plan.Line, POLLIN}}};
      poll(Events.data(), Events.size(), millisecondsToNextCheck());
      for (const int Stream : {0, 1})
        if (Events[Stream].revents)
          capture(Stream);
      signalfd_siginfo Exit;
      if (Events[2].revents && read(Exits.get(), &Exit, sizeof(Exit)) > 0)
        reap(WNOHANG);
      if (ProgramStatus)
        return;
      if (Events[3].revents)
        Stopped = Ending::Cancelled;
      else if (Plan.Limit.Wall.count() > 0 && Clock.elapsed() > Plan.Limit.Wall)
        Stopped = Ending::TimedOut;
      else if (samples() && Clock.elapsed() > NextSample)
        sample();
    }
  }

  /// Orphans become our children, so this reaches daemons too.
  void endAll() {
    if (!ProgramStatus)
      kill(Program, SIGKILL);
    kill(-Program, SIGKILL);
    const bool OwnsNamespace = !Plan.Confine.Namespaces.empty();
    while (reap(WNOHANG)) {
      const bool Killed =
          OwnsNamespace ? kill(-1, SIGKILL) == 0 : killChildren();
      if (!Killed && ProgramStatus)
        return;
      reap(0);
    }
  }

  void conclude() {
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

  KeeperPlan &Plan;
  Stopwatch Clock;
  Descriptor Exits;
  pid_t Program = -1;
  std::optional<int> ProgramStatus;
  std::optional<Ending> Stopped;
  bool RanOutOfMemory = false;
  Seconds NextSample = SamplePeriod;
  std::array<uint64_t, 2> Captured{};
};

/// A signal to our group, or from our terminal, must not reach the keeper.
void detachFromUs(const KeeperPlan &Plan) {
  setpgid(0, 0);
  prctl(PR_SET_NAME, "repair-keeper");
  closeAllBut(Plan.Kept);
  if (const Descriptor Terminal{open("/dev/tty", O_RDONLY | O_NONBLOCK)})
    ioctl(Terminal.get(), TIOCNOTTY);
}

/// The keeper proper is the first process of a new PID namespace.
void keepInNamespaces(KeeperPlan &Plan) {
  for (const int Namespace : Plan.Confine.Namespaces)
    if (!attempt(Plan, "enter its namespaces", setns(Namespace, 0) == 0))
      return;
  alignas(16) std::array<char, 128 << 10> Stack;
  auto Keep = [&] { Keeper(Plan).run(); };
  llvm::function_ref<void()> Work = Keep;
  const pid_t Inner = cloneOnto(
      Stack, CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWIPC | CLONE_FILES, Work);
  if (attempt(Plan, "make its namespaces", Inner > 0))
    syscall(SYS_wait4, Inner, nullptr, __WALL, nullptr);
}

} // namespace

bool runInSharedMemory(int Flags, llvm::function_ref<void()> Work) {
  sigset_t All;
  sigset_t Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  alignas(16) std::array<char, 256 << 10> Stack;
  const pid_t Child = cloneOnto(Stack, Flags, Work);
  // The bare call leaves alone the thread state that the child is using.
  while (Child > 0 && syscall(SYS_wait4, Child, nullptr, __WALL, nullptr) < 0 &&
         errno == EINTR)
    ;
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return Child > 0;
}

void runKeeper(KeeperPlan &Plan) {
  attempt(Plan, "make a process", runInSharedMemory(0, [&] {
            detachFromUs(Plan);
            if (Plan.Confine.Namespaces.empty())
              Keeper(Plan).run();
            else
              keepInNamespaces(Plan);
          }));
  shutdown(Plan.Line, SHUT_WR);
}

} // namespace repair
