// What the validator and a schema program share, through a mapped file.
#pragma once

#include <cstdint>

namespace repair::control {

/// Names the mapped file. With ".so" it names the library that schema code
/// loads, without which all switches are off.
constexpr const char *ControlVariable = "CLANG_REPAIR_SWITCHES";
/// The socket to a fork server, which takes `Order`s.
constexpr int ServerSocket = 198;

constexpr unsigned MaxSites = 1U << 14, MaxShadows = 1U << 13;
/// CPU time is counted in ticks of this length.
constexpr unsigned TickMicroseconds = 4000;

/// A shadow is a variant that differs from the running one, the active variant,
/// only in a pure expression: the compared expression. It is evaluated each
/// time that the active variant is, and shares the active variant's verdict
/// unless their values part.
struct Shadow {
  enum : uint64_t { Equivalent = 0, Trapped = 1 };

  uint32_t Variant;
  /// Otherwise a hash of when it diverged and with what value. Shadows with
  /// different hashes differ from each other too.
  uint64_t Diverged;
};

enum class StopReason : uint32_t {
  None,
  OverBudget,
  OutOfMemory,
  PrintedFailure,
  /// It has got as far as it had to.
  FarEnough
};

constexpr unsigned MaxLandmarks = 32;

/// See `Landmarks.h`.
struct LandmarkSet {
  uint32_t Count;
  uint32_t Functions[MaxLandmarks];
  /// When the original entered the last.
  uint64_t Ticks;
};

/// Who is evaluating the compared expression: `Idle`, `ActiveVariant`, or a
/// shadow's index.
enum : int32_t { Idle = -1, ActiveVariant = -2 };

struct RunState {
  // Set by the validator.
  uint64_t StepLimit, TickLimit, MemoryLimitKiB;
  /// After these the run ends as soon as it is seen not to hang.
  uint64_t EnoughSteps;
  /// The original's steps, from which a forced condition counts back.
  uint64_t UsualSteps;
  uint32_t ComparedSite, ShadowCount;
  bool CountsToFailure;
  /// The last shadow is the original. It never diverges, but is counted.
  bool FollowsOriginal;
  /// The run goes on past its failure, and sets `Marks`.
  bool FindsLandmarks;
  LandmarkSet Marks;

  // Set by the program.
  /// How often it reached a watched site, and the compared expression's.
  uint64_t Steps, Visits;
  /// It took at least this many steps before it printed its failure.
  uint64_t BeforeFailure;
  uint64_t Ticks;
  /// A hash of the values that the compared expression took.
  uint64_t Trace;
  StopReason Stopped;
  int32_t Evaluating;
  /// The compared expression was entered while open, so shadows could not keep
  /// up.
  bool Abandoned;
  /// How often the compared expression was evaluated, was not 0, and had
  /// another value than the original's shadow.
  uint64_t Evaluations, NonZero, Departures;
};

struct ControlBlock {
  /// A process that could not load the library has reached this site. Schema
  /// code writes it through the file, and takes it to come first.
  bool Missed[MaxSites];
  /// The schema file whose first site this is has loaded the library.
  bool Loaded[MaxSites];
  /// Become a fork server on first reaching a watched site, if that is safe.
  bool Serve;
  /// A process has declined that, since a fork would lose its other threads.
  bool HasThreads;
  /// This many visits come before the one that counts as the first.
  uint64_t Skipped;
  /// A fork is stopped once it prints this, unless it is empty.
  char FailureText[64];
  RunState Now;
  bool Watched[MaxSites];
  /// The variant to take at each site; 0 for the original.
  uint32_t Variant[MaxSites];
  Shadow Shadows[MaxShadows];
};

enum class Order : char {
  Run,
  /// The copy serves in its turn, from where it first reaches a watched site.
  Advance,
  /// Such a copy ends, and the server before it takes over again.
  Retreat,
};

/// A server sends one when it is ready, and one after each run.
struct Reply {
  int WaitStatus;
  /// The run left processes behind.
  bool LeftChildren;
  /// It is from a server that is ready, and not of a run.
  bool IsReady;
};

} // namespace repair::control
