// Running tests of a woven build with chosen switches on.
#pragma once

#include "testing/Suite.h"
#include "validate/Weave.h"
#include "validate/runtime/Board.h"

namespace repair::woven {

/// How far a run may go from where it first reaches a watched site.
struct RunBudget {
  /// Visits to the watched sites, which count a loop's rounds exactly.
  uint64_t Steps = UINT64_MAX;
  /// For a loop that passes no site.
  Seconds Cpu = std::chrono::hours(24);
};

struct Trial {
  ArrayRef<Switch> On;
  /// Other arms of the first switch's hole.
  std::vector<unsigned> Followers;
  RunBudget Budget;
};

struct TrialResult {
  TestResult Test;
  switches::Run Seen;
  /// For each follower, `Follower::Parted`.
  std::vector<uint64_t> Parted;
  /// Left to the caller, who knows the baseline.
  Symptom Still;

  bool overBudget() const { return Seen.Stopped == switches::Stop::OverBudget; }
};

/// A sandbox of a woven build, with the board that its programs read.
class Station {
public:
  static Expected<std::unique_ptr<Station>>
  open(Workspace &Space, std::shared_ptr<const Build> Built);
  ~Station();

  std::unique_ptr<Sandbox> Box;
  std::string BoardPath, RuntimePath;
  switches::Board *Board = nullptr;
};

/// Runs one group of tests again and again. Where it is safe the test starts
/// once, and each trial is a fork from where it first reaches a watched site.
/// A station serves one runner at a time.
class Runner {
public:
  Runner(Station &At, const Suite &Tests, std::vector<TestId> Group,
         ArrayRef<unsigned> Watched);
  ~Runner();

  Expected<TrialResult> run(const Trial &What, const Deadline &Until);

private:
  class Server;

  void post(const Trial &What);
  void prepare(Command &What) const;
  Expected<TestResult> runAnew(const Deadline &Until);
  Expected<TestResult> runForked(const Deadline &Until);

  Station &At;
  const Suite &Tests;
  std::vector<TestId> Group;
  std::vector<unsigned> Watched;
  bool CanFork;
  std::unique_ptr<Server> Live;
};

} // namespace repair::woven
