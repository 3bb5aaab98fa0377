// Where the project's own runner and our runs disagree on a test, we come round
// to the runner: the test gets a process to itself, then goes through the
// runner, then follows the tests that the runner runs ahead of it. If none of
// that gives the runner's result, the result is chance.

#include "testing/run/Measure.h"

#include "testing/run/Crosscheck.h"
#include "testing/run/NativeRunner.h"
#include "testing/run/Outcomes.h"

namespace repair::suite {
namespace {

/// A runner would keep all that such a test prints, for as long as it runs.
bool exceedsLimits(const TestCase &Case) {
  return Case.FirstRun.Result == Outcome::OutOfMemory ||
         Case.FirstRun.Result == Outcome::TooMuchOutput;
}

class Reconciler {
public:
  Reconciler(TestEntries &Entries, const BatchRunner &Runner,
             SandboxPool &Sandboxes, Remeasure Again, const Deadline &Until,
             Progress &Status)
      : Entries(Entries), Runner(Runner), Sandboxes(Sandboxes), Again(Again),
        Until(Until), Status(Status) {}

  Error run() {
    const auto IsSettled = [&](CasePlace Place) {
      const TestCase &Case = at(Place);
      return !Case.Flaky && !Case.Refused && Case.Ran;
    };
    RegisteredTests Tests = registeredWhere(Entries, IsSettled), Stalling;
    dropKnownFailures(Tests);
    dropKnownPasses(Tests);
    // A runner does not know the user's timeout, and would wait far longer.
    const bool HasOwnTimeout = Runner.options().TestTimeout > Seconds(0);
    for (const auto &[Index, Places] : Tests)
      if (any(Places, &TestCase::Stalled) || any(Places, exceedsLimits) ||
          (HasOwnTimeout && any(Places, &TestCase::hangs)))
        Stalling[Index] = Places;
    for (const size_t Index : llvm::make_first_range(Stalling))
      Tests.erase(Index);

    Sandbox &Box = *TRY(Sandboxes.sandbox(0));
    std::map<size_t, TestResult> NativeResults =
        TRY(runNatively(Entries, Runner, Box, Tests, Until));
    if (Until.expired())
      return outOfTime(
          "the time limit of {0:f0} s ran out in the first run of "
          "the tests; raise --time-limit or run fewer with --tests",
          Runner.options().TimeLimit.count());
    // A test that stalls for want of something that its runner gives it ends
    // at once there.
    constexpr Seconds Moment{2};
    for (const auto &[Index, Result] :
         TRY(runNatively(Entries, Runner, Box, Stalling, Until.within(Moment))))
      if (Result.passed())
        NativeResults[Index] = Result;
    Tests.merge(Stalling);

    for (const auto &[Index, Result] : NativeResults)
      if (const bool Fails = isFailure(Result.Result);
          Fails != any(Tests[Index], &TestCase::fails))
        TRY(adoptNativeResult(Index, Tests[Index], Fails));
    return Error::success();
  }

private:
  TestCase &at(CasePlace Place) const {
    return Entries[Place.EntryIndex].Cases[Place.Index];
  }

  /// Spares a second run of a failing test that the runner is known to fail,
  /// unless another test needs it.
  void dropKnownFailures(RegisteredTests &Tests) const {
    std::set<size_t> Needed;
    for (const TestEntry &Entry : Entries)
      Needed.insert(Entry.After.begin(), Entry.After.end());
    std::erase_if(Tests, [&](const auto &Test) {
      return !Needed.contains(Test.first) &&
             any(Test.second, [&](const TestCase &Case) {
               return Case.fails() && !Case.hangs() &&
                      (Entries[Test.first].FailsForRunner ||
                       Case.Last.confirmsFailure());
             });
    });
  }

  /// Spares a second run of many tests that the runner has passed for the user.
  /// One that fails for us may need them, and a few may as well be checked.
  void dropKnownPasses(RegisteredTests &Tests) const {
    const auto IsInDoubt = [](const TestCase &Case) {
      return !Case.passes() || !Case.Last.confirmsPass();
    };
    RegisteredTests Doubtful;
    Seconds Saved{0};
    for (const auto &[Index, Places] : Tests) {
      if (any(Places, &TestCase::fails))
        return;
      if (any(Places, IsInDoubt))
        Doubtful[Index] = Places;
      else
        for (const CasePlace Place : Places)
          Saved += at(Place).FirstRun.Wall;
    }
    if (repeatsInAMoment(Saved, 1) == 0 &&
        llvm::all_of(llvm::make_first_range(Doubtful), [&](size_t Index) {
          return Entries[Index].After.empty();
        }))
      Tests = std::move(Doubtful);
  }

  template <class Fn> bool any(ArrayRef<CasePlace> Places, Fn Predicate) const {
    return llvm::any_of(Places, [&](CasePlace Place) {
      return std::invoke(Predicate, at(Place));
    });
  }

  Error adoptNativeResult(size_t Origin, ArrayRef<CasePlace> Places,
                          bool Fails) {
    const bool IsOneCase =
        Places.size() == 1 && Entries[Places[0].EntryIndex].OneProcessPerCase;
    if (Fails && IsOneCase) {
      at(Places[0]).NeedsOwnProcess = true;
      TRY(Again({Places[0].EntryIndex, {Places[0].Index}}));
      if (!at(Places[0]).passes())
        return Error::success();
    }
    if (!Fails && TRY(statusHidesFailure(Places)))
      return Error::success();

    Status.detail(format("'{0}' {1} only as the project runs it, so it is run "
                         "that way",
                         Entries[Origin].Name, Fails ? "fails" : "passes"));
    const size_t Index = replace(Origin, Places);
    TRY(Again({Index, {0}}));
    if (Entries[Index].Cases[0].fails() != Fails && Entries[Index].Native) {
      delegate(Entries[Index], runAhead(Origin));
      Entries[Index].Programs.clear();
      TRY(Again({Index, {0}}));
    }
    TestCase &Whole = Entries[Index].Cases[0];
    Whole.Flaky |= Whole.fails() != Fails;
    return Error::success();
  }

  /// Whether a case is seen to fail in a program that succeeds all the same.
  /// The runner then does not contradict us: it only looks less closely.
  Expected<bool> statusHidesFailure(ArrayRef<CasePlace> Places) const {
    if (!Entries[Places[0].EntryIndex].Framework ||
        any(Places, &TestCase::hangs))
      return false;
    Batch Batch{Places[0].EntryIndex, {}};
    for (const CasePlace Place : Places)
      Batch.Cases.push_back(Place.Index);
    Sandbox &Box = *TRY(Sandboxes.sandbox(0));
    TRY(Box.reset());
    const ProcessResult Proc =
        TRY(Box.run(Runner.command(Batch, false), Until));
    return Proc.succeeded() && isFailure(Runner.judge(Batch, Proc).Result);
  }

  /// Adds an entry that runs the test whole, in place of its cases. The old one
  /// stays, as it may hold the cases of other tests.
  size_t replace(size_t Origin, ArrayRef<CasePlace> Places) {
    for (const CasePlace Place : Places)
      at(Place).InSuite = false;
    TestEntry Whole = Entries[Origin];
    Entries[Origin].Selected = false;
    Whole.makeWhole(Entries.size(), true);
    if (Whole.Native) {
      std::vector<const TestEntry *> Ahead;
      for (const size_t Earlier : Whole.After)
        if (Entries[Earlier].Native == Whole.Native)
          Ahead.push_back(&Entries[Earlier]);
      delegate(Whole, Ahead);
    }
    Entries.push_back(std::move(Whole));
    return Entries.size() - 1;
  }

  std::vector<const TestEntry *> runAhead(size_t Origin) const {
    std::vector<const TestEntry *> Ahead;
    for (const TestEntry &Earlier : ArrayRef(Entries).take_front(Origin))
      if (Earlier.Selected && !Earlier.hasDeferred() &&
          Earlier.Native == Entries[Origin].Native)
        Ahead.push_back(&Earlier);
    return Ahead;
  }

  TestEntries &Entries;
  const BatchRunner &Runner;
  SandboxPool &Sandboxes;
  const Remeasure Again;
  const Deadline &Until;
  Progress &Status;
};

} // namespace

Error reconcile(TestEntries &Entries, const BatchRunner &Runner,
                SandboxPool &Sandboxes, Remeasure Again, const Deadline &Until,
                Progress &Status) {
  return Reconciler(Entries, Runner, Sandboxes, Again, Until, Status).run();
}

} // namespace repair::suite
