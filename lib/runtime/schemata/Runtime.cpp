// The library that woven code calls. It runs inside the user's tests, so it
// uses the C library alone.

#include "runtime/schemata/ForkServer.h"

#include <csetjmp>
#include <cstdio>
#include <ctime>
#include <initializer_list>
#include <sys/mman.h>
#include <sys/resource.h>

namespace repair::switches {
namespace {

Board *Shared = nullptr;
bool Started = false;

// The followers that have not parted, as this process knows them.
uint32_t Live[MaxFollowers];
uint32_t LiveCount = 0, Cursor = 0;
uint64_t LeaderValue = 0;
jmp_buf Recovery;
volatile bool Trapped = false;
/// Followers evaluated since the last tick.
volatile bool Progressed = false;
[[gnu::tls_model("initial-exec")]] thread_local bool HoldsHole = false;
struct sigaction Previous[NSIG];

[[noreturn]] void stop(Stop Why) {
  Shared->Now.Stopped = Why;
  _exit(1);
}

uint64_t mix(uint64_t Hash, uint64_t Value) {
  Hash = (Hash ^ Value) * 0x9E3779B97F4A7C15ULL + 1;
  return Hash ^ (Hash >> 29);
}

/// A test that still prints may be a long one that the baseline cut short.
bool earnsExtension() {
  static off_t Printed = 0;
  static unsigned Extensions = 0;
  const off_t Before = Printed;
  Printed = lseek(1, 0, SEEK_CUR);
  return Printed > Before && ++Extensions <= 8;
}

void onTick(int) {
  Run &Now = Shared->Now;
  const int Errno = errno;
  // Time spent on followers is not the leader's.
  const bool Following = Now.InHole >= 0 && Progressed;
  Progressed = false;
  if (!Following && ++Now.Ticks % Now.TickLimit == 0 && !earnsExtension())
    stop(Stop::OverBudget);
  rusage Usage;
  if (Now.MemoryLimitKiB && getrusage(RUSAGE_SELF, &Usage) == 0 &&
      static_cast<uint64_t>(Usage.ru_maxrss) > Now.MemoryLimitKiB)
    stop(Stop::OutOfMemory);
  errno = Errno;
}

void onTrap(int Signal) {
  if (HoldsHole && Shared->Now.InHole >= 0) {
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
    if (*Shared->Complaint)
      setvbuf(stdout, nullptr, _IONBF, 0);
    ForkServer(*Shared).serve();
  }
  if (Shared->Now.Stopped != Stop::None)
    _exit(1);
  for (uint32_t Index = 0; Index < Shared->Now.FollowerCount; ++Index)
    if (Shared->Followers[Index].Parted == Follower::Together)
      Live[LiveCount++] = Index;
  if (LiveCount > 0)
    for (int Signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
      handle(Signal, onTrap, SA_NODEFER | SA_ONSTACK);
  startClock();
  errno = Errno;
}

/// It listens ever less often, which loses only a small share of the count.
void countToComplaint(Run &Now) {
  static Listener Ear;
  if (Now.Steps <= Now.BeforeComplaint + Now.BeforeComplaint / 4096)
    return;
  const int Errno = errno;
  if (Ear.hears(Shared->Complaint))
    stop(Stop::Complained);
  Now.BeforeComplaint = Now.Steps;
  errno = Errno;
}

int reach(int Site) {
  if (Shared->Watched[Site] && !Started) {
    if (Shared->Skipped > 0) {
      --Shared->Skipped;
      return 0;
    }
    start();
  }
  // A fork may watch other sites than its server did.
  if (!Shared->Watched[Site])
    return 0;
  Run &Now = Shared->Now;
  if (Now.Stopped == Stop::Complained)
    _exit(1);
  if (++Now.Steps > Now.StepLimit)
    stop(Stop::OverBudget);
  Now.Visits += static_cast<uint32_t>(Site) == Now.HoleSite;
  if (Now.CountsToComplaint)
    countToComplaint(Now);
  return Shared->Arm[Site];
}

/// Whether to force the condition at this visit. Bit N of the masks stands for
/// the Nth visit from the first and from the last; the highest for all others.
int flip(unsigned FromFirst, unsigned FromLast) {
  const Run &Now = Shared->Now;
  const auto BitOf = [](unsigned Mask, uint64_t Index) {
    return Mask >> (Index < 31 ? Index : 31) & 1;
  };
  return BitOf(FromFirst, Now.Visits - 1) |
         BitOf(FromLast, Now.UsualSteps - Now.Visits);
}

int arm(int Site) { return Shared->Arm[Site]; }

void openHole(int Site) {
  Run &Now = Shared->Now;
  if (static_cast<uint32_t>(Site) != Now.HoleSite || Now.Abandoned ||
      LiveCount == 0)
    return;
  int32_t Holder = Idle;
  HoldsHole = __atomic_compare_exchange_n(&Now.InHole, &Holder, Leading, false,
                                          __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  // Recursion, an exception or another thread left it open. If a follower did,
  // this is no longer the leader's run.
  if (Holder >= 0)
    _exit(1);
  Now.Abandoned = !HoldsHole;
}

void compareFollower(uint64_t Value) {
  Follower &Current = Shared->Followers[Live[Cursor]];
  Progressed = true;
  if (!Trapped && Value == LeaderValue) {
    ++Cursor;
    return;
  }
  Current.Parted =
      Trapped ? Follower::Trapped : mix(mix(0, Shared->Now.Steps), Value) | 2;
  Live[Cursor] = Live[--LiveCount];
  Trapped = false;
}

/// Takes the value of the arm that was just evaluated, and gives the next.
int nextInHole(int Site, const void *Bytes, int Size) {
  Run &Now = Shared->Now;
  if (static_cast<uint32_t>(Site) != Now.HoleSite)
    return 0;
  uint64_t Value = 0;
  memcpy(&Value, Bytes, Size);
  if (HoldsHole && Now.InHole >= 0) {
    compareFollower(Value);
  } else {
    if (!Now.Trace)
      Now.FirstValue = Value;
    Now.Varied |= Value != Now.FirstValue;
    Now.Trace = mix(Now.Trace, Value);
    if (!HoldsHole)
      return 0;
    LeaderValue = Value;
    Cursor = 0;
  }
  HoldsHole = Cursor < LiveCount;
  Now.InHole = HoldsHole ? static_cast<int32_t>(Live[Cursor]) : Idle;
  return HoldsHole ? Shared->Followers[Live[Cursor]].Arm : 0;
}

int attach(const char *Path) {
  if (Shared)
    return true;
  const int File = open(Path, O_RDWR);
  void *Mapped =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, File, 0);
  close(File);
  if (Mapped != MAP_FAILED)
    Shared = static_cast<Board *>(Mapped);
  return Shared != nullptr;
}

void announce(int Site) { Shared->Loaded[Site] = true; }

} // namespace

/// The prelude of a woven file declares the same layout.
struct Calls {
  int (*Reach)(int);
  void (*Announce)(int);
  int (*Attach)(const char *);
  int (*Arm)(int);
  void (*Open)(int);
  int (*Next)(int, const void *, int);
  int (*Guard)(jmp_buf);
  void *Buffer;
  int (*Flip)(unsigned, unsigned);
};

extern "C" const Calls ClangRepairSwitches = {reach,   announce, attach,
                                              arm,     openHole, nextInHole,
                                              _setjmp, Recovery, flip};

} // namespace repair::switches
