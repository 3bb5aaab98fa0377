// Linked into each instrumented program and library, where
// -fsanitize-coverage=trace-pc makes every basic block call it.
//
// It makes system calls directly, since the program may have its own `open` or
// `close`, and it never allocates.

#define _GNU_SOURCE
#include "TraceFormat.h"
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#define SLOW __attribute__((noinline, cold))
#define CLAIM(Counter) __atomic_fetch_add(&(Counter), 1, __ATOMIC_RELAXED)

__attribute__((visibility("hidden"))) void __sanitizer_cov_trace_pc(void);

static struct TraceFile *Trace;
static uintptr_t Base;
static uint32_t Module, Process;
static long Output = -1;
static uint64_t LastNews;
/// The latest block at each depth of the stack.
static uint32_t Previous[4096];

#include "Events.h"

struct ModuleQuery {
  uintptr_t Address, Base;
  const char *Path;
};

static int findModule(struct dl_phdr_info *Info, size_t Size, void *Data) {
  struct ModuleQuery *Found = Data;
  (void)Size;
  for (int I = 0; I < Info->dlpi_phnum; ++I) {
    const ElfW(Phdr) *Segment = &Info->dlpi_phdr[I];
    uintptr_t Offset = Found->Address - Info->dlpi_addr - Segment->p_vaddr;
    if (Segment->p_type == PT_LOAD && Offset < Segment->p_memsz) {
      Found->Base = Info->dlpi_addr;
      Found->Path = Info->dlpi_name;
      return 1;
    }
  }
  return 0;
}

/// The module that holds an address, and where it is loaded.
static uint32_t moduleOf(uintptr_t Address, uintptr_t *Loaded) {
  struct ModuleQuery Found = {Address, 0, NULL};
  char Path[TraceMaxPath] = "", Link[40] = "/proc/self/exe";
  if (!dl_iterate_phdr(findModule, &Found))
    return TraceMaxModules;
  *Loaded = Found.Base;
  long File = -1;
  if (Found.Path && *Found.Path) {
    File = syscall(SYS_openat, AT_FDCWD, Found.Path, O_PATH | O_CLOEXEC);
    snprintf(Link, sizeof Link, "/proc/self/fd/%ld", File);
  }
  // In a copy, the loader's name for a library need not be on the disk.
  if (syscall(SYS_readlinkat, AT_FDCWD, Link, Path, sizeof Path - 1) < 0 &&
      Found.Path)
    snprintf(Path, sizeof Path, "%s", Found.Path);
  if (File >= 0)
    syscall(SYS_close, File);

  for (uint32_t I = 0; I < Trace->ModuleCount && I < TraceMaxModules; ++I)
    if (!strcmp(Trace->Modules[I].Path, Path))
      return I;
  uint32_t New = CLAIM(Trace->ModuleCount);
  if (New < TraceMaxModules)
    memcpy(Trace->Modules[New].Path, Path, sizeof Path);
  return New;
}

static _Unwind_Reason_Code addFrame(struct _Unwind_Context *Frame, void *Data) {
  struct TraceStop *Stop = Data;
  int Exact = 0;
  uintptr_t Loaded = 0, Address = _Unwind_GetIPInfo(Frame, &Exact);
  Address -= !Exact;
  if (Stop->Depth >= TraceMaxFrames)
    return _URC_END_OF_STACK;
  Stop->Frames[Stop->Depth].Module = moduleOf(Address, &Loaded);
  Stop->Frames[Stop->Depth++].Address = Address - Loaded;
  return _URC_NO_REASON;
}

static void recordStop(void) {
  uint32_t Index = CLAIM(Trace->StopCount);
  if (Index >= TraceMaxStops)
    return;
  Trace->Stops[Index].Position = Trace->LogCount;
  Trace->Stops[Index].Clock = Trace->Clock;
  _Unwind_Backtrace(addFrame, &Trace->Stops[Index]);
}

static void onFatalSignal(int Signal) {
  recordStop();
  syscall(SYS_tkill, syscall(SYS_gettid), Signal);
}

/// Called again and again, because test frameworks set handlers of their own.
static void catchFatalSignals(void) {
  static const int Fatal[] = {SIGSEGV, SIGBUS,  SIGFPE,
                              SIGILL,  SIGABRT, SIGTRAP};
  struct sigaction Action;
  if (sigaction(SIGSEGV, NULL, &Action) || Action.sa_handler == onFatalSignal)
    return;
  memset(&Action, 0, sizeof Action);
  Action.sa_handler = onFatalSignal;
  Action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (size_t I = 0; I < sizeof Fatal / sizeof *Fatal; ++I)
    sigaction(Fatal[I], &Action, NULL);
}

/// Epochs lengthen with the part of the log that their kind has used, so that
/// it lasts to the end.
static int isLongEnough(uint32_t Used) {
  uint32_t Fill = Used >> 18;
  return Fill < 4 || Trace->Clock - Trace->EpochStart >=
                         (uint64_t)4 << (Fill < 32 ? Fill : 32);
}

/// Starts an epoch if something new ran or was printed. Output has its own part
/// of the log, since the few lines of a long run say best when it failed.
static void markEpoch(int News, int NewProcess) {
  uint32_t Epoch = Trace->Epoch;
  if (Output < 0 || Epoch >= TraceMaxMarks)
    return;
  const int AnyWillDo = NewProcess || isLongEnough(Trace->LogCount);
  if (!AnyWillDo && !isLongEnough(Trace->UsedByOutput))
    return;
  uint32_t Printed = syscall(SYS_lseek, Output, 0L, SEEK_END);
  if (Epoch && Printed != Trace->Marks[Epoch - 1].Printed)
    Trace->UsedByOutput += Trace->LogCount - Trace->Marks[Epoch - 1].Position;
  else if (Epoch && !(News && AnyWillDo))
    return;
  struct TraceMark Mark = {Trace->LogCount, Printed, NewProcess, Trace->Clock};
  Trace->Marks[Epoch] = Mark;
  Trace->EpochStart = Trace->Clock;
  Trace->Epoch = Epoch + 1;
  catchFatalSignals();
}

static void watchOutputAndCrashes(void) {
  static char SignalStack[1 << 16];
  stack_t Stack = {.ss_sp = SignalStack, .ss_size = sizeof SignalStack};
  long File = syscall(SYS_openat, AT_FDCWD, Trace->Request.OutputPath, 0);
  // Out of the way of the numbers that the program expects to get.
  Output = fcntl(File, F_DUPFD_CLOEXEC, 200);
  syscall(SYS_close, File);
  setvbuf(stdout, NULL, _IOLBF, 0);
  sigaltstack(&Stack, NULL);
}

/// These read at most `TraceMaxGiven` bytes, and return how many or -1.
static long readAll(long File, char *Into) {
  long Size = 0, Part = 0;
  while ((Part = syscall(SYS_read, File, Into + Size, TraceMaxGiven - Size)) >
         0)
    Size += Part;
  syscall(SYS_close, File);
  return Part < 0 || Size == TraceMaxGiven ? -1 : Size;
}

/// Leaves the input for the program to read.
static long peekInput(char *Into) {
  long Offset = syscall(SYS_lseek, 0L, 0L, SEEK_CUR);
  if (Offset >= 0) {
    long Size = pread(0, Into, TraceMaxGiven, Offset);
    return Size == TraceMaxGiven ? -1 : Size;
  }
  // A pipe holds all its input once the writer has hung up.
  struct pollfd Closed = {0, 0, 0};
  struct timespec Patience = {0, Trace->Waits < 2 ? 250000000 : 0};
  int Copy[2];
  if (syscall(SYS_ppoll, &Closed, 1L, &Patience, NULL, 0L) != 1) {
    CLAIM(Trace->Waits);
    return -1;
  }
  if (syscall(SYS_pipe2, Copy, O_CLOEXEC) != 0)
    return -1;
  long Copied = syscall(SYS_tee, 0L, (long)Copy[1], (long)TraceMaxGiven,
                        (long)SPLICE_F_NONBLOCK);
  syscall(SYS_close, Copy[1]);
  long Size = readAll(Copy[0], Into);
  return Copied < 0 ? -1 : Size;
}

static long readGiven(int Part, char *Into) {
  if (Part == 0)
    return getcwd(Into, TraceMaxGiven) ? (long)strlen(Into) : -1;
  if (Part == 3)
    return peekInput(Into);
  const char *Path = Part == 1 ? "/proc/self/cmdline" : "/proc/self/environ";
  return readAll(syscall(SYS_openat, AT_FDCWD, Path, O_RDONLY), Into);
}

/// Processes that start at once may garble each other's text. Then they do not
/// do the same when they are started from it, which is checked.
static void recordStart(void) {
  uint32_t Index = CLAIM(Trace->StartCount), End = Trace->TextSize;
  if (Index >= TraceMaxStarts)
    return;
  struct TraceStart *Start = &Trace->Starts[Index];
  Start->Clock = Trace->Clock;
  Start->Position = Trace->LogCount;
  Start->Printed = syscall(SYS_lseek, Output, 0L, SEEK_END);
  Start->Begin = End;
  if (End > TraceMaxText - 4 * TraceMaxGiven)
    return;
  for (int Part = 0; Part < 4; ++Part) {
    long Size = readGiven(Part, Trace->Text + End);
    if (Size < 0)
      return;
    End += Start->Sizes[Part] = Size;
  }
  Trace->TextSize = End;
  Start->Whole = 1;
}

static void mapTrace(const char *Path) {
  long File = syscall(SYS_openat, AT_FDCWD, Path, O_RDWR);
  void *Mapped =
      mmap(NULL, sizeof *Trace, PROT_READ | PROT_WRITE, MAP_SHARED, File, 0);
  syscall(SYS_close, File);
  if (Mapped == MAP_FAILED)
    return;
  Trace = Mapped;
  uintptr_t Callback = (uintptr_t)__sanitizer_cov_trace_pc;
  Module = moduleOf(Callback, &Base);
  if (Module < TraceMaxModules)
    Trace->Modules[Module].Callback = Callback - Base;
  else
    Trace->Cut = 1;
  LastNews = Trace->Clock;
  if (*Trace->Request.OutputPath)
    watchOutputAndCrashes();
  Process = syscall(SYS_getpid);
  if (Trace->LastProcess != Process) {
    Trace->LastProcess = Process;
    CLAIM(Trace->Processes);
    if (Output < 0)
      CLAIM(Trace->Epoch);
    else
      recordStart();
    markEpoch(1, 1);
  }
}

/// Reads a file of a process, or with 0 of this one, as a string.
static long readProc(long Id, const char *Name, char *Into) {
  char Path[48];
  if (Id)
    snprintf(Path, sizeof Path, "/proc/%ld/%s", Id, Name);
  else
    snprintf(Path, sizeof Path, "/proc/self/%s", Name);
  long Size = readAll(syscall(SYS_openat, AT_FDCWD, Path, O_RDONLY), Into);
  Into[Size < 0 ? 0 : Size] = 0;
  return Size;
}

/// For a process whose environment was cleared: the variable as it or its
/// nearest ancestor started with it.
static const char *inheritedTracePath(void) {
  static char Text[TraceMaxGiven];
  static const char Prefix[] = TRACE_VARIABLE "=";
  long Id = 0;
  do {
    const long Size = readProc(Id, "environ", Text);
    for (long Pos = 0; Pos < Size; Pos += (long)strlen(Text + Pos) + 1)
      if (!strncmp(Text + Pos, Prefix, sizeof Prefix - 1))
        return Text + Pos + sizeof Prefix - 1;
    readProc(Id, "stat", Text);
    // The parent follows "(name) S ".
    const char *Name = strrchr(Text, ')');
    Id = Name ? strtol(Name + 3, NULL, 10) : 0;
  } while (Id > 0);
  return NULL;
}

static SLOW int attach(void) {
  static int Tried;
  if (TooEarly || Tried || __atomic_exchange_n(&Tried, 1, __ATOMIC_ACQ_REL))
    return 0;
  int Saved = errno;
  const char *Path = getenv(TRACE_VARIABLE);
  if (!Path)
    Path = inheritedTracePath();
  if (Path)
    mapTrace(Path);
  errno = Saved;
  return Trace != NULL;
}

static SLOW uint32_t addSlot(uint32_t *Bucket, uint32_t From, uint32_t To) {
  if (Trace->SlotCount >= TraceMaxSlots - 1) {
    Trace->Cut = 1;
    return 0;
  }
  uint32_t Index = (CLAIM(Trace->SlotCount) + 1) % TraceMaxSlots;
  struct TraceSlot Slot = {.Module = Module, .From = From, .To = To};
  Slot.Next = *Bucket;
  Trace->Slots[Index] = Slot;
  while (!__atomic_compare_exchange_n(Bucket, &Trace->Slots[Index].Next, Index,
                                      0, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
  int Saved = errno;
  LastNews = Trace->Clock;
  markEpoch(1, 0);
  errno = Saved;
  return Index;
}

static int printedLastWords(void) {
  const char *Words = Trace->Request.LastWords;
  const long Size = (long)strnlen(Words, TraceMaxLastWords);
  char Text[1024];
  long Got = 0;
  while ((Got = syscall(SYS_pread64, Output, Text, sizeof Text,
                        (long)Trace->Searched)) >= Size) {
    if (memmem(Text, Got, Words, Size))
      return 1;
    // They may straddle the end.
    Trace->Searched += Got - Size + 1;
  }
  return 0;
}

static void endAfterLastWords(void) {
  const struct TraceRequest *Asked = &Trace->Request;
  if (!*Asked->LastWords || Trace->Processes > 1)
    return;
  // The events that matter would soon leave their ring.
  if (Asked->EventsFrom)
    Trace->NextPoll = Trace->Clock + 1024;
  if (!Trace->EndsAt && printedLastWords())
    Trace->EndsAt = Trace->Clock + Asked->AfterLastWords;
  if (Trace->EndsAt && Trace->Clock >= Trace->EndsAt) {
    Trace->Abridged = 1;
    syscall(SYS_exit_group, 125);
  }
}

static SLOW void checkLimitsAndOutput(void) {
  const struct TraceRequest *Asked = &Trace->Request;
  uint64_t Now = Trace->Clock;
  Trace->NextPoll = Now + 128 + Now / 4096;
  if ((Asked->ClockLimit && Now > Asked->ClockLimit) ||
      (Asked->StallLimit && Now > LastNews + Asked->StallLimit)) {
    Trace->Cut = 1;
    recordStop();
    syscall(SYS_exit_group, 125);
  }
  int Saved = errno;
  markEpoch(0, 0);
  endAfterLastWords();
  errno = Saved;
}

static inline uint32_t findSlot(const uint32_t *Bucket, uint32_t From,
                                uint32_t To) {
  const struct TraceSlot *Slots = Trace->Slots;
  uint32_t Index = __atomic_load_n(Bucket, __ATOMIC_ACQUIRE) % TraceMaxSlots;
  while (Index && (Slots[Index].To != To || Slots[Index].From != From ||
                   Slots[Index].Module != Module))
    Index = Slots[Index].Next % TraceMaxSlots;
  return Index;
}

void __sanitizer_cov_trace_pc(void) {
  if (!Trace && !attach())
    return;
  struct TraceFile *T = Trace;
  // A run for the events need only count its way to them.
  if (T->Clock + 1 < T->Request.EventsFrom) {
    ++T->Clock;
    return;
  }
  uint32_t To = (uintptr_t)__builtin_return_address(0) - Base;
  uint32_t *Latest = &Previous[(uintptr_t)__builtin_frame_address(0) / 16 %
                               (sizeof Previous / sizeof *Previous)];
  uint32_t From = *Latest;
  *Latest = To;

  // Blocks that are close share a page of buckets, so few pages are touched.
  uint32_t *Bucket =
      &T->Buckets[(To / 4 + (From * 2654435761U >> 24)) % TraceMaxSlots];
  uint32_t Index = findSlot(Bucket, From, To);
  // A small function is entered after thousands of others, which would make
  // long chains there.
  if (!Index && *Bucket) {
    const uint64_t Hash = ((uint64_t)From << 32 | To) * 0x9E3779B97F4A7C15ULL;
    Bucket = &T->Overflow[(Hash >> 40) % TraceMaxSlots];
    Index = findSlot(Bucket, From, To);
  }
  if (!Index)
    Index = addSlot(Bucket, From, To);

  struct TraceSlot *Slot = &T->Slots[Index];
  ++Slot->Count;
  Slot->Last = ++T->Clock;
  if (T->Request.EventsFrom)
    logBlock(HOOK_ADDRESS, CALLER_FRAME);
  if (Slot->Last >= T->NextPoll)
    checkLimitsAndOutput();
  if (Slot->Epoch == T->Epoch)
    return;
  Slot->Epoch = T->Epoch;
  ++Slot->Epochs;
  struct TraceEntry Entry = {Index, Slot->Count};
  if (Output >= 0 && T->LogCount < TraceMaxLog)
    T->Log[CLAIM(T->LogCount) % TraceMaxLog] = Entry;
}
