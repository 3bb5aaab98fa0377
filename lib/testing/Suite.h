// The project's tests, split into cases, and how to run and judge them.
#pragma once

#include "core/Verdict.h"
#include "project/Workspace.h"
#include "support/ErrorKind.h"

namespace repair {

/// What a program is to a test that starts it.
enum class Subject {
  /// It makes the checks.
  Checker,
  /// It is what is checked, by its output.
  Checked,
  Unknown,
};

struct Test {
  /// As its framework names the case, else as CTest or Meson names it. Unique.
  std::string Name;
  /// Indices of the programs that it may run; empty if that is not known.
  std::vector<size_t> Programs;
  /// Where the case is written, if its framework says.
  Location Where;
  /// It is one case of a framework's program, and not a whole command.
  bool IsCase = false;
  /// Its command starts one of the project's programs directly, with no script,
  /// fixture or lock, so `Suite::command` and `Suite::judge` do all that
  /// `Suite::run` does.
  bool Direct = false;
  /// The program that its command starts, if that is one of the project's.
  std::optional<size_t> Starts;
  /// What that program is to the test.
  Subject Started = Subject::Unknown;
  /// What it has to print, if it is judged by that.
  std::optional<std::string> Stdout;
};

enum class Outcome {
  Passed,
  Failed,
  Crashed,
  TimedOut,
  OutOfMemory,
  TooMuchOutput,
  /// It was skipped or disabled, or its set-up failed.
  NotRun,
  /// The caller's deadline came first, or `AtNewHang::Stop` ended the run.
  Cancelled,
};

inline bool isFailure(Outcome Result) {
  return Result != Outcome::Passed && Result != Outcome::NotRun;
}

/// Stands in a result's output for the middle of a long stream.
inline constexpr StringRef OutputGap = "\n[...]\n";

struct TestResult {
  Outcome Result = Outcome::NotRun;
  /// For a group that did not pass: a case to blame, if one can be told.
  std::optional<TestId> Culprit;
  std::string Output;
  Seconds Wall{0}, Cpu{0};
  /// For a test that is judged by its stdout, how much of `Output` that is.
  size_t StdoutBytes = 0;
  /// It is `NotRun` as it can wait. `Wall` is how long it was given, if at all.
  bool Deferred = false;

  bool passed() const { return Result == Outcome::Passed; }
};

/// Changes a test's command just before it starts.
using AdjustCommand = std::function<void(Command &)>;

/// What follows when a test hangs that did not hang before.
enum class AtNewHang { GoOn, Stop };

/// What the tests do before any patch.
struct Baseline {
  /// By test. A case that ran in a group has its share of the time.
  std::vector<TestResult> Results;
  std::vector<TestId> Failing, Passing, Flaky;
  /// The tests that fail after the workspace denied them something. They are in
  /// none of those lists.
  std::map<TestId, Refusal> Refused;
  /// The failing tests that may be only slow, each with the timeout that the
  /// project gives it, or zero.
  std::map<TestId, Seconds> Stalled;
  /// The tests that have yet to run, and those that `--failed-from` leaves out.
  /// They are in no other list. A program that is not built counts as one.
  std::vector<TestId> Deferred, LeftOut;
  /// Those of `Passing` that were given to `Suite::noteRefuting`.
  std::vector<TestId> Refuting;
  /// Nothing shows that any test would still fail after the deferred ones.
  bool MayNeedDeferred = false;
};

/// How much of a suite is built and run. Each takes in those before it, and
/// where no test fails, each is the whole.
enum class Extent {
  /// The first failure, and the quick tests that are built by then.
  Quick,
  /// All programs, and all tests but the slow ones.
  Search,
  /// All tests but those that passed when the user last ran this build. Those
  /// are taken to pass, so that every test judges a patch.
  Trusting,
  Whole,
};

/// Is told of failures before the other tests have run, by indices into
/// `Suite::tests` as it is then.
using FailureObserver =
    std::function<void(const std::map<TestId, TestResult> &)>;

/// The time limit is too short to see what the tests do.
struct OutOfTime : ErrorKind<OutOfTime> {
  using ErrorKind::ErrorKind;
};

template <class... Ts> Error outOfTime(const char *Format, Ts &&...Values) {
  return llvm::make_error<OutOfTime>(
      repair::format(Format, std::forward<Ts>(Values)...));
}

/// How many more runs of what takes `Cost` are as good as free.
inline unsigned repeatsInAMoment(Seconds Cost, unsigned Most) {
  constexpr Seconds Moment{1}, Overhead{0.005};
  return std::min<double>(Most, Moment / (Cost + Overhead));
}

/// How many more runs a failing test gets if they are not, as it may go by
/// chance: two, if that leaves most of the time.
inline unsigned repeatsWithin(const Deadline &Until, Seconds Cost) {
  return std::clamp(Until.remaining() / 16 / (Cost + Seconds(0.005)), 0.0, 2.0);
}

/// A test that has run this long without an end is taken to hang.
inline constexpr Seconds LongestSlowTest{120};

/// Between calls of the others, the `const` members are safe on any thread.
class Suite {
public:
  /// Finds the tests that the options select. Finding none is an error.
  static Expected<std::unique_ptr<Suite>> discover(Workspace &Space,
                                                   const Options &Opts,
                                                   const Deadline &Until,
                                                   Progress &Status);
  virtual ~Suite() = default;

  /// Runs the tests on the baseline, repeats the failing ones to find the
  /// flaky, and derives each test's limits. Call it first, and again for a
  /// greater extent; it builds what the workspace has not. It may change
  /// `tests`: a program that cannot tell its cases apart becomes one, and so
  /// does one of which the project's own runner says something else. After an
  /// error the suite is of no use.
  virtual Expected<Baseline> measure(Extent Wanted, const Deadline &Until,
                                     Progress &Status,
                                     const FailureObserver &Observe = {}) = 0;
  /// The whole, but that it trusts `--failed-from`.
  virtual Expected<Baseline> measure(const Deadline &Until,
                                     Progress &Status) = 0;
  /// Short of `Extent::Trusting`, `measure` leaves the repeats of slow failing
  /// tests to this. False if one is flaky; `measure` must then be called again.
  virtual Expected<bool> repeatSlowFailures(const Deadline &Until,
                                            Progress &Status) = 0;
  /// These fail with a fix, so `measure` no longer takes it on trust that they
  /// pass without it.
  virtual void noteRefuting(ArrayRef<TestId> Ids) = 0;
  /// Roughly how long `measure` would take; nothing if it has nothing to do.
  virtual std::optional<Seconds> timeToReach(Extent Wanted) const = 0;

  virtual ArrayRef<Test> tests() const = 0;
  /// A shell command by which the user runs the test alone, from the project
  /// root. Empty if there is none.
  virtual std::string commandLine(TestId Id) const = 0;
  /// Splits tests into groups that one process can run, keeping their order.
  virtual std::vector<std::vector<TestId>>
  groups(ArrayRef<TestId> Ids) const = 0;

  /// The command for a group, with its limits. It stops at the first failure
  /// where the framework can.
  virtual Command command(ArrayRef<TestId> Group) const = 0;
  /// Passes only if the status and output show that every case ran to its end.
  virtual TestResult judge(ArrayRef<TestId> Group,
                           const ProcessResult &Proc) const = 0;

  /// Resets the sandbox and runs a group in it, with its fixtures and locks.
  virtual Expected<TestResult> run(Sandbox &Box, ArrayRef<TestId> Group,
                                   const Deadline &Until,
                                   const AdjustCommand &Adjust = {}) const = 0;
  /// The result of each of `Ids` on a build, found as `measure` finds them, in
  /// as few processes as it can.
  virtual Expected<std::vector<TestResult>>
  runEach(std::shared_ptr<const Build> Built, ArrayRef<TestId> Ids,
          unsigned Jobs, const Deadline &Until, AtNewHang Then) const = 0;
  /// The same for a result that the user is told: a test passes only if it does
  /// under the project's own runner too and, if it failed at first, time after
  /// time.
  virtual Expected<std::vector<TestResult>>
  confirm(std::shared_ptr<const Build> Built, ArrayRef<TestId> Ids,
          unsigned Jobs, const Deadline &Until) const = 0;
};

} // namespace repair
