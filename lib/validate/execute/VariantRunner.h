// Running tests of a schema build with chosen switches on.
#pragma once

#include "localize/TestSlice.h"
#include "runtime/schemata/ControlBlock.h"
#include "validate/Testbed.h"
#include "validate/schemata/SchemaWriter.h"

namespace repair::schemata {

struct VariantResult;

/// How far a run may go from where it first reaches a watched site.
struct RunBudget {
  /// Visits to the watched sites, which count a loop's rounds exactly.
  uint64_t Steps = UINT64_MAX;
  /// For a loop that passes no site.
  Seconds Cpu = std::chrono::hours(24);
  /// The original's visits.
  uint64_t UsualSteps = 0;
  /// For a deadlock: how many times the usual wait it may go without a visit or
  /// a tick of CPU time. Zero for no bound.
  unsigned Waits = 0;
  /// A fork has passed if it gets beyond this many visits, with no failure and
  /// no hang.
  uint64_t EnoughSteps = UINT64_MAX;

  static RunBudget least() {
    return {20'000, std::chrono::milliseconds(12), 0, 1};
  }
  /// Hangs are a few candidates in a hundred, and would take nearly all the
  /// time under a test's own limit. So a run gets a small multiple of what the
  /// original needs.
  static RunBudget after(const VariantResult &Control);
  RunBudget times(unsigned Scale) const;
};

struct VariantRun {
  ArrayRef<Switch> On;
  /// Other variants of the first switch's compared expression.
  std::vector<unsigned> Shadows;
  RunBudget Budget;
  /// Sets `RunState::BeforeFailure`.
  bool CountsToFailure = false;
  /// Sets `RunState::Departures`, by the last of `Shadows`.
  bool FollowsOriginal = false;
  bool FindsLandmarks = false;
};

struct VariantResult {
  TestResult Test;
  control::RunState Seen;
  /// For each shadow, `Shadow::Diverged`.
  std::vector<uint64_t> Diverged;
  /// Left to the caller, who knows the baseline.
  Symptom Remaining;

  bool overBudget() const {
    return Seen.Stopped == control::StopReason::OverBudget;
  }
};

/// Which part of a test to run; by default the whole.
struct RunPart {
  /// This alone. It never passes, and its output ends with a digest of the
  /// files that it writes, and its exit status.
  const TracedProcess *Process = nullptr;
  /// That is judged as the test would be instead.
  bool JudgesItself = false;
  /// The test is stopped once it prints this.
  StringRef FailureText;
  /// Switches take effect only after `Skipped` visits to these sites.
  std::vector<unsigned> Counted;
  uint64_t Skipped = 0;
};

/// A sandbox of a schema build, with the control block that its programs read.
class SchemaSandbox {
public:
  static Expected<std::unique_ptr<SchemaSandbox>>
  open(Workspace &Space, std::shared_ptr<const Build> Built);
  ~SchemaSandbox();

  std::unique_ptr<Sandbox> Box;
  std::string ControlPath;
  control::ControlBlock *Block = nullptr;
  /// The groups of tests that, with all switches off, were seen to pass or fail
  /// as they did at first.
  std::set<std::vector<TestId>> AsAtFirst;
  /// Of the whole of a test that has a slice, since they were last counted.
  size_t LongRuns = 0;
  /// Some test could not be forked for its threads.
  bool MetThreads = false;
  /// With all switches off, some failing test passed, or failed other checks.
  bool LostFailure = false, FailsOtherwise = false;
};

/// Runs one group of tests again and again. Where it is safe the test starts
/// once, and each trial is a fork from where it first reaches a watched site.
/// A sandbox serves one runner at a time.
class VariantRunner {
public:
  VariantRunner(SchemaSandbox &Sandboxed, const Testbed &Env,
                std::vector<TestId> Group, ArrayRef<unsigned> Watched,
                RunPart Part = {});
  ~VariantRunner();

  /// For a part with counted sites, whose start does not depend on these.
  void watch(ArrayRef<unsigned> Sites, const Deadline &Until);
  /// Those have been seen to be reached, so forks can start from there.
  void forkAtWatchedSites() { Advances = true; }
  /// From now on a run has passed when it gets to what the original runs after
  /// its failure. Call it before forks start at the watched sites.
  Error findLandmarks(const RunBudget &ToFailure, const Deadline &Until);
  /// The CPU time that the original takes to its landmarks, if it has any.
  std::optional<Seconds> timeToLandmarks() const;
  bool forks() const { return CanFork; }
  /// Some process has reached a watched site where no switch could take effect.
  bool missedSwitches() const;
  /// Some process has had the runtime in the schema file with this first site.
  bool loaded(unsigned FirstSite) const {
    return Sandboxed.Block->Loaded[FirstSite];
  }

  Expected<VariantResult> run(const VariantRun &Request, const Deadline &Until);

private:
  class Server;

  void post(const VariantRun &Request, ArrayRef<unsigned> Sites);
  void prepare(Command &Cmd) const;
  void advanceServer(const Deadline &Until);
  void restoreOrDropServer();
  std::string describeWrites() const;
  TestResult judge(const ProcessResult &Ran) const;
  Seconds longestWait(const VariantRun &Request) const;
  Expected<TestResult> runAnew(const VariantRun &Request,
                               const Deadline &Until);
  Expected<TestResult> runForked(const VariantRun &Request,
                                 const Deadline &Until);

  SchemaSandbox &Sandboxed;
  const Suite &Tests;
  std::vector<TestId> Group;
  std::vector<unsigned> Watched;
  RunPart Part;
  /// No script or fixture stands between us and its process.
  const bool IsDirect;
  bool CanFork, Advances = false;
  /// What the tests took at first, those that hung aside.
  Seconds UsualWall{0};
  control::LandmarkSet Marks{};
  std::unique_ptr<Server> Live;
};

} // namespace repair::schemata
