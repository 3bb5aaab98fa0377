// What the validator and a woven program share, through a mapped file.
#pragma once

#include <cstdint>

namespace repair::switches {

/// Names the mapped file. With ".so" it names the library that woven code
/// loads, without which all switches are off.
constexpr const char *BoardVariable = "CLANG_REPAIR_SWITCHES";
/// The socket to a fork server. It takes one byte for each run.
constexpr int ServerSocket = 198;

constexpr unsigned MaxSites = 1U << 14, MaxFollowers = 1U << 13;
/// CPU time is counted in ticks of this length.
constexpr unsigned TickMicroseconds = 4000;

/// A follower is an arm that differs from the running one, the leader, only in
/// a pure expression: the hole. It is evaluated each time that the leader is,
/// and shares the leader's verdict unless their values part.
struct Follower {
  enum : uint64_t { Together = 0, Trapped = 1 };

  uint32_t Arm;
  /// Otherwise a hash of when it parted and with what value. Followers with
  /// different hashes differ from each other too.
  uint64_t Parted;
};

enum class Stop : uint32_t { None, OverBudget, OutOfMemory, Complained };

/// Who is evaluating the hole: `Idle`, `Leading`, or a follower's index.
enum : int32_t { Idle = -1, Leading = -2 };

struct Run {
  // Set by the validator.
  uint64_t StepLimit, TickLimit, MemoryLimitKiB;
  /// The original's steps, from which a forced condition counts back.
  uint64_t UsualSteps;
  uint32_t HoleSite, FollowerCount;
  bool CountsToComplaint;

  // Set by the program.
  /// How often it reached a watched site, and the hole's.
  uint64_t Steps, Visits;
  /// It took at least this many steps before it complained.
  uint64_t BeforeComplaint;
  uint64_t Ticks;
  /// A hash of the values that the hole took.
  uint64_t Trace;
  Stop Stopped;
  int32_t InHole;
  /// The hole was entered while open, so followers could not keep up.
  bool Abandoned;
  /// The hole took more than one value; the first is kept to tell.
  bool Varied;
  uint64_t FirstValue;
};

struct Board {
  /// A process that could not load the library has reached this site. Woven
  /// code writes it through the file, and takes it to come first.
  bool Missed[MaxSites];
  /// The woven file whose first site this is has loaded the library.
  bool Loaded[MaxSites];
  /// Become a fork server on first reaching a watched site, if that is safe.
  bool Serve;
  /// This many visits come before the one that counts as the first.
  uint64_t Skipped;
  /// A fork is stopped once it prints this, unless it is empty.
  char Complaint[64];
  Run Now;
  bool Watched[MaxSites];
  /// The arm to take at each site; 0 for the original.
  uint32_t Arm[MaxSites];
  Follower Followers[MaxFollowers];
};

/// The server sends one when it is ready, and one after each run.
struct Reply {
  int WaitStatus;
  /// The run left processes behind.
  bool Littered;
};

} // namespace repair::switches
