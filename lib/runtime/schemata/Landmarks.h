// Telling that a run has moved on to later cases, without waiting for the
// test's end.
//
// A landmark is a function that the original does not enter in the test slice,
// and enters soon after its failure. A variant that enters half of them without
// a failure has passed the slice, and one that takes long to do so hangs. Only
// x86-64 has this so far; elsewhere none is found, and no run ends early.
#pragma once

#include "runtime/schemata/ControlBlock.h"
#include "runtime/schemata/FunctionTable.h"
#include "runtime/schemata/OutputScanner.h"

#include <cerrno>
#include <ctime>
#include <utility>

namespace repair::control {

/// For one run, which it ends with `StopReason::FarEnough`.
class Landmarks {
public:
  enum Goal {
    /// To list them in `RunState::Marks`.
    Find,
    /// To enter half of those.
    Reach,
    /// To enter as many other functions, which a run that hangs never does. Its
    /// counts are then those of this moment, so that they repeat.
    MoveOn
  };

#if !defined(__x86_64__)
  static void arm(Goal, ControlBlock &, const void *) {}
#else
  /// `Site` is in the code under test, and the same in all runs.
  static void arm(Goal Wanted, ControlBlock &Shared, const void *Site) {
    static Landmarks Own;
    if (Armed || !Own.Functions.open(reinterpret_cast<uintptr_t>(Site)))
      return;
    void *Saved = mmap(nullptr, Own.Functions.size(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (Saved == MAP_FAILED)
      return;
    Own.Wanted = Wanted;
    Own.Shared = &Shared;
    Own.AtFirst = Shared.Now;
    Own.Saved = static_cast<unsigned char *>(Saved);
    Own.Process = getpid();
    Armed = &Own;
    breakpoints::handleTraps<undo>();
    const LandmarkSet &Marks = Shared.Now.Marks;
    const size_t Count = Wanted == Reach ? Marks.Count : Own.Functions.size();
    for (size_t Index = 0; Index < Count; ++Index)
      Own.setTrap(Wanted == Reach ? Marks.Functions[Index] : Index);
  }

private:
  void setTrap(size_t Number) {
    if (Number < Functions.size() &&
        Functions.codeOf(Number) != breakpoints::Trap)
      Saved[Number] =
          std::exchange(Functions.codeOf(Number), breakpoints::Trap);
  }

  static bool undo(uintptr_t Address) {
    const size_t Number = Armed->Functions.numberAt(Address);
    if (Number == Armed->Functions.size() || !Armed->Saved[Number])
      return false;
    Armed->Functions.codeOf(Number) = Armed->Saved[Number];
    const int Errno = errno;
    if (getpid() == Armed->Process && Armed->isFarEnoughAt(Number))
      Armed->stop();
    errno = Errno;
    return true;
  }

  bool isFarEnoughAt(size_t Number) {
    if (Wanted == Reach)
      return 2 * ++Entered >= Shared->Now.Marks.Count;
    if (!followsLull())
      return false;
    return Wanted == Find ? !add(Number) : ++Entered >= MaxLandmarks;
  }

  /// False if there are enough. Distant ones would only make a hang cost more.
  bool add(size_t Number) {
    constexpr unsigned Enough = 8, NearbyTicks = 12;
    RunState &Now = Shared->Now;
    if (Now.Marks.Count == 0)
      FirstTick = Now.Ticks;
    if (Now.Marks.Count == MaxLandmarks ||
        (Now.Marks.Count >= Enough && Now.Ticks > FirstTick + NearbyTicks))
      return false;
    Now.Marks.Functions[Now.Marks.Count++] = Number;
    Now.Marks.Ticks = Now.Ticks;
    return true;
  }

  /// The functions that report a failure, or those of an endless loop, are
  /// entered in one burst. So only those count that come after a lull.
  bool followsLull() {
    constexpr clock_t Lull = CLOCKS_PER_SEC / 1000;
    HadLull |= AwaitsLull && clock() - LastEntry >= Lull;
    AwaitsLull =
        AwaitsLull || Wanted == MoveOn || Output.finds(Shared->FailureText);
    LastEntry = clock();
    return HadLull;
  }

  [[noreturn]] void stop() const {
    if (Wanted == MoveOn)
      Shared->Now = AtFirst;
    Shared->Now.Stopped = StopReason::FarEnough;
    _exit(1);
  }

  static inline Landmarks *Armed = nullptr;

  Goal Wanted = Find;
  ControlBlock *Shared = nullptr;
  RunState AtFirst{};
  FunctionTable Functions;
  /// The byte that each trap has replaced.
  unsigned char *Saved = nullptr;
  pid_t Process = 0;
  unsigned Entered = 0;
  OutputScanner Output;
  uint64_t FirstTick = 0;
  clock_t LastEntry = 0;
  bool AwaitsLull = false, HadLull = false;
#endif
};

} // namespace repair::control
