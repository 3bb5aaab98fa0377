// Running tests of a woven build with chosen switches on.
#pragma once

#include "localize/Excerpt.h"
#include "runtime/schemata/Board.h"
#include "testing/Suite.h"
#include "validate/schemata/Weave.h"

namespace repair::woven {

struct TrialResult;

/// How far a run may go from where it first reaches a watched site.
struct RunBudget {
  /// Visits to the watched sites, which count a loop's rounds exactly.
  uint64_t Steps = UINT64_MAX;
  /// For a loop that passes no site.
  Seconds Cpu = std::chrono::hours(24);
  /// The original's visits.
  uint64_t UsualSteps = 0;

  static RunBudget least() { return {20'000, std::chrono::milliseconds(12)}; }
  /// Hangs are a few candidates in a hundred, and would take nearly all the
  /// time under a test's own limit. So a run gets a small multiple of what the
  /// original needs.
  static RunBudget after(const TrialResult &Control);
  RunBudget times(unsigned Scale) const;
};

struct Trial {
  ArrayRef<Switch> On;
  /// Other arms of the first switch's hole.
  std::vector<unsigned> Followers;
  RunBudget Budget;
  /// Sets `Run::BeforeComplaint`.
  bool CountsToComplaint = false;
};

struct TrialResult {
  TestResult Test;
  switches::Run Seen;
  /// For each follower, `Follower::Parted`.
  std::vector<uint64_t> Parted;
  /// Left to the caller, who knows the baseline.
  Symptom Still;

  bool overBudget() const { return Seen.Stopped == switches::Stop::OverBudget; }
  bool failsPlainly() const {
    return Seen.Stopped == switches::Stop::Complained ||
           Test.Result == Outcome::Crashed;
  }
};

/// Which part of a test to run; by default the whole.
struct RunPart {
  /// This alone. It never passes, and its output ends with its exit status.
  const TracedProcess *Process = nullptr;
  /// The test is stopped once it prints this.
  StringRef Complaint;
  /// Switches take effect only after `Skipped` visits to these sites.
  std::vector<unsigned> Counted;
  uint64_t Skipped = 0;
};

/// A sandbox of a woven build, with the board that its programs read.
class Station {
public:
  static Expected<std::unique_ptr<Station>>
  open(Workspace &Space, std::shared_ptr<const Build> Built);
  ~Station();

  std::unique_ptr<Sandbox> Box;
  std::string BoardPath;
  switches::Board *Board = nullptr;
  /// The groups of tests that were seen to pass with all switches off.
  std::set<std::vector<TestId>> Passes;
};

/// Runs one group of tests again and again. Where it is safe the test starts
/// once, and each trial is a fork from where it first reaches a watched site.
/// A station serves one runner at a time.
class Runner {
public:
  Runner(Station &At, const Suite &Tests, std::vector<TestId> Group,
         ArrayRef<unsigned> Watched, RunPart Part = {});
  ~Runner();

  /// For a part with counted sites, whose start does not depend on these.
  void watch(ArrayRef<unsigned> Sites) { Watched = Sites; }
  bool forks() const { return CanFork; }
  /// Some process has reached a watched site where no switch could take effect.
  bool missedSwitches() const;
  /// Some process has had the runtime in the woven file with this first site.
  bool loaded(unsigned FirstSite) const { return At.Board->Loaded[FirstSite]; }

  Expected<TrialResult> run(const Trial &What, const Deadline &Until);

private:
  class Server;

  void post(const Trial &What, ArrayRef<unsigned> Sites);
  void prepare(Command &What) const;
  TestResult judge(const ProcessResult &Ran) const;
  Expected<TestResult> runAnew(const Deadline &Until);
  Expected<TestResult> runForked(const Trial &What, const Deadline &Until);

  Station &At;
  const Suite &Tests;
  std::vector<TestId> Group;
  std::vector<unsigned> Watched;
  RunPart Part;
  bool CanFork;
  std::unique_ptr<Server> Live;
};

} // namespace repair::woven
