// The library that schema code calls. It runs inside the user's tests, so it
// uses the C library alone.

#include "runtime/schemata/ForkServer.h"
#include "runtime/schemata/Landmarks.h"

#include <csetjmp>
#include <cstdio>
#include <ctime>
#include <initializer_list>
#include <sys/mman.h>
#include <sys/resource.h>

namespace repair::control {
namespace {

ControlBlock *Shared = nullptr;
bool Started = false;
/// The copy of a server that is to serve from a later point.
pid_t Advanced = 0;
/// The code of the first watched site that this process or its server reached.
const void *FirstCaller = nullptr;

// The shadows that have not parted, as this process knows them.
uint32_t Live[MaxShadows];
uint32_t LiveCount = 0, Cursor = 0;
uint64_t ActiveValue = 0;
jmp_buf Recovery;
volatile bool Trapped = false;
/// Shadows evaluated since the last tick.
volatile bool Progressed = false;
[[gnu::tls_model("initial-exec")]] thread_local bool IsComparing = false;
struct sigaction Previous[NSIG];
/// The output's size at the start of the run, or at its last extension.
off_t Printed = 0;

[[noreturn]] void stop(StopReason Why) {
  Shared->Now.Stopped = Why;
  _exit(1);
}

uint64_t mix(uint64_t Hash, uint64_t Value) {
  Hash = (Hash ^ Value) * 0x9E3779B97F4A7C15ULL + 1;
  return Hash ^ (Hash >> 29);
}

/// A test that still prints may be a long one that the baseline cut short.
bool earnsExtension() {
  static unsigned Extensions = 0;
  const off_t Before = Printed;
  Printed = lseek(1, 0, SEEK_CUR);
  return Printed > Before && ++Extensions <= 8;
}

void onTick(int) {
  RunState &Now = Shared->Now;
  const int Errno = errno;
  // Time spent on shadows is not the active variant's.
  const bool InShadow = Now.Evaluating >= 0 && Progressed;
  Progressed = false;
  if (!InShadow && ++Now.Ticks % Now.TickLimit == 0 && !earnsExtension())
    stop(StopReason::OverBudget);
  rusage Usage;
  if (Now.MemoryLimitKiB && getrusage(RUSAGE_SELF, &Usage) == 0 &&
      static_cast<uint64_t>(Usage.ru_maxrss) > Now.MemoryLimitKiB)
    stop(StopReason::OutOfMemory);
  errno = Errno;
}

void onTrap(int Signal) {
  if (IsComparing && Shared->Now.Evaluating >= 0) {
    Trapped = true;
    _longjmp(Recovery, 1);
  }
  sigaction(Signal, &Previous[Signal], nullptr);
  raise(Signal);
}

void handle(int Signal, void (*Handler)(int), int Flags) {
  struct sigaction Action = {};
  Action.sa_handler = Handler;
  Action.sa_flags = Flags;
  sigaction(Signal, &Action, &Previous[Signal]);
}

void startClock() {
  Printed = lseek(1, 0, SEEK_CUR);
  handle(SIGPROF, onTick, SA_RESTART);
  sigevent Event = {};
  Event.sigev_notify = SIGEV_SIGNAL;
  Event.sigev_signo = SIGPROF;
  const timespec Tick = {0, TickMicroseconds * 1000L};
  const itimerspec Period = {Tick, Tick};
  timer_t Timer;
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &Event, &Timer) == 0)
    timer_settime(Timer, 0, &Period, nullptr);
}

/// Runs when this process first reaches a watched site.
void start() {
  const int Errno = errno;
  Started = true;
  if (Shared->Serve) {
    Shared->Serve = false;
    if (*Shared->FailureText)
      setvbuf(stdout, nullptr, _IONBF, 0);
    if (ForkServer(*Shared).serve(Advanced == getpid())) {
      Advanced = getpid();
      Started = false;
      errno = Errno;
      return;
    }
  }
  if (Shared->Now.Stopped != StopReason::None)
    _exit(1);
  for (uint32_t Index = 0; Index < Shared->Now.ShadowCount; ++Index)
    if (Shared->Shadows[Index].Diverged == Shadow::Equivalent)
      Live[LiveCount++] = Index;
  if (LiveCount > 0)
    for (int Signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
      handle(Signal, onTrap, SA_NODEFER | SA_ONSTACK);
  startClock();
  if (Shared->Now.FindsLandmarks)
    Landmarks::arm(Landmarks::Find, *Shared, FirstCaller);
  else if (Shared->Now.Marks.Count > 0)
    Landmarks::arm(Landmarks::Reach, *Shared, FirstCaller);
  errno = Errno;
}

/// It scans the output ever less often, which loses only a small share of the
/// count.
void countToFailure(RunState &Now) {
  static OutputScanner Scanner;
  if (Now.Steps <= Now.BeforeFailure + Now.BeforeFailure / 4096)
    return;
  const int Errno = errno;
  if (Scanner.finds(Shared->FailureText))
    stop(StopReason::PrintedFailure);
  Now.BeforeFailure = Now.Steps;
  errno = Errno;
}

int reach(int Site) {
  while (Shared->Watched[Site] && !Started) {
    if (Shared->Skipped > 0) {
      --Shared->Skipped;
      return 0;
    }
    if (!FirstCaller)
      FirstCaller = __builtin_return_address(0);
    start();
  }
  // A fork may watch other sites than its server did.
  if (!Shared->Watched[Site])
    return 0;
  RunState &Now = Shared->Now;
  if (Now.Stopped == StopReason::PrintedFailure)
    _exit(1);
  if (++Now.Steps > Now.StepLimit)
    stop(StopReason::OverBudget);
  if (Now.Steps == Now.EnoughSteps)
    Landmarks::arm(Landmarks::MoveOn, *Shared, FirstCaller);
  Now.Visits += static_cast<uint32_t>(Site) == Now.ComparedSite;
  if (Now.CountsToFailure)
    countToFailure(Now);
  return Shared->Variant[Site];
}

/// Whether to force the condition at this visit. Bit N of the masks stands for
/// the Nth visit from the first and from the last; the highest for all others.
int flip(unsigned FromFirst, unsigned FromLast) {
  const RunState &Now = Shared->Now;
  const auto BitOf = [](unsigned Mask, uint64_t Index) {
    return Mask >> (Index < 31 ? Index : 31) & 1;
  };
  return BitOf(FromFirst, Now.Visits - 1) |
         BitOf(FromLast, Now.UsualSteps - Now.Visits);
}

int variant(int Site) { return Shared->Variant[Site]; }

void beginComparison(int Site) {
  RunState &Now = Shared->Now;
  if (static_cast<uint32_t>(Site) != Now.ComparedSite || Now.Abandoned ||
      LiveCount == 0)
    return;
  int32_t Holder = Idle;
  IsComparing =
      __atomic_compare_exchange_n(&Now.Evaluating, &Holder, ActiveVariant,
                                  false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  // Recursion, an exception or another thread left it open. If a shadow did,
  // this is no longer the active variant's run.
  if (Holder >= 0)
    _exit(1);
  Now.Abandoned = !IsComparing;
}

void compareShadow(uint64_t Value) {
  RunState &Now = Shared->Now;
  const uint32_t Index = Live[Cursor];
  const bool Differs = Trapped || Value != ActiveValue;
  Progressed = true;
  if (!Differs || (Now.FollowsOriginal && Index + 1 == Now.ShadowCount)) {
    Now.Departures += Differs;
    ++Cursor;
  } else {
    Shared->Shadows[Index].Diverged =
        Trapped ? Shadow::Trapped : mix(mix(0, Now.Steps), Value) | 2;
    Live[Cursor] = Live[--LiveCount];
  }
  Trapped = false;
}

/// Takes the value of the variant that was just evaluated, and gives the next.
int nextShadow(int Site, const void *Bytes, int Size) {
  RunState &Now = Shared->Now;
  if (static_cast<uint32_t>(Site) != Now.ComparedSite)
    return 0;
  uint64_t Value = 0;
  memcpy(&Value, Bytes, Size);
  if (IsComparing && Now.Evaluating >= 0) {
    compareShadow(Value);
  } else {
    ++Now.Evaluations;
    Now.NonZero += Value != 0;
    Now.Trace = mix(Now.Trace, Value);
    if (!IsComparing)
      return 0;
    ActiveValue = Value;
    Cursor = 0;
  }
  IsComparing = Cursor < LiveCount;
  Now.Evaluating = IsComparing ? static_cast<int32_t>(Live[Cursor]) : Idle;
  return IsComparing ? Shared->Shadows[Live[Cursor]].Variant : 0;
}

int attach(const char *Path) {
  if (Shared)
    return true;
  const int File = open(Path, O_RDWR);
  void *Mapped = mmap(nullptr, sizeof(ControlBlock), PROT_READ | PROT_WRITE,
                      MAP_SHARED, File, 0);
  close(File);
  if (Mapped != MAP_FAILED)
    Shared = static_cast<ControlBlock *>(Mapped);
  return Shared != nullptr;
}

void announce(int Site) { Shared->Loaded[Site] = true; }

} // namespace

/// The prelude of a schema file declares the same layout.
struct Calls {
  int (*Reach)(int);
  void (*Announce)(int);
  int (*Attach)(const char *);
  int (*Variant)(int);
  void (*Open)(int);
  int (*Next)(int, const void *, int);
  int (*Guard)(jmp_buf);
  void *Buffer;
  int (*Flip)(unsigned, unsigned);
};

extern "C" const Calls ClangRepairSwitches = {
    reach,      announce, attach,   variant, beginComparison,
    nextShadow, _setjmp,  Recovery, flip};

} // namespace repair::control
