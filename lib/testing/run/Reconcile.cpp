// Where the project's own runner and our runs disagree on a test, we come round
// to the runner: the test gets a process to itself, then goes through the
// runner, then follows the tests that the runner runs ahead of it. If none of
// that gives the runner's result, the result is chance.

#include "testing/run/Measure.h"

#include "testing/run/Crosscheck.h"
#include "testing/run/Judge.h"
#include "testing/run/NativeRunner.h"

namespace repair::suite {
namespace {

/// A runner would keep all that such a test prints, for as long as it runs.
bool runsAway(const Case &One) {
  return One.Before.Result == Outcome::OutOfMemory ||
         One.Before.Result == Outcome::TooMuchOutput;
}

class Reconciler {
public:
  Reconciler(Entries &All, const Runner &Run, Crew &Workers, Remeasure Again,
             const Deadline &Until, Progress &Status)
      : All(All), Run(Run), Workers(Workers), Again(Again), Until(Until),
        Status(Status) {}

  Error run() {
    const auto IsSettled = [&](CasePlace Place) {
      const Case &One = at(Place);
      return !One.Flaky && !One.Refused && !One.Assumed;
    };
    Registered Tests = registeredWhere(All, IsSettled), Stalling;
    for (const auto &[Index, Places] : Tests)
      if (any(Places, &Case::Stalled) || any(Places, runsAway))
        Stalling[Index] = Places;
    for (const size_t Index : llvm::make_first_range(Stalling))
      Tests.erase(Index);

    Sandbox &Box = *TRY(Workers.sandbox(0));
    std::map<size_t, TestResult> Said =
        TRY(runNatively(All, Run, Box, Tests, Until));
    if (Until.expired())
      return outOfTime(
          "the time limit of {0:f0} s ran out in the first run of "
          "the tests; raise --time-limit or run fewer with --tests",
          Run.options().TimeLimit.count());
    // A test that stalls for want of something that its runner gives it ends
    // at once there.
    constexpr Seconds Moment{2};
    for (const auto &[Index, Result] :
         TRY(runNatively(All, Run, Box, Stalling, Until.within(Moment))))
      if (Result.passed())
        Said[Index] = Result;
    Tests.merge(Stalling);

    for (const auto &[Index, Result] : Said)
      if (const bool Fails = isFailure(Result.Result);
          Fails != any(Tests[Index], &Case::fails))
        TRY(comeRound(Index, Tests[Index], Fails));
    return Error::success();
  }

private:
  Case &at(CasePlace Place) const { return All[Place.Of].Cases[Place.Index]; }

  template <class Fn> bool any(ArrayRef<CasePlace> Places, Fn Is) const {
    return llvm::any_of(
        Places, [&](CasePlace Place) { return std::invoke(Is, at(Place)); });
  }

  Error comeRound(size_t Origin, ArrayRef<CasePlace> Places, bool Fails) {
    const bool IsOneCase = Places.size() == 1 && All[Places[0].Of].Alone;
    if (Fails && IsOneCase) {
      at(Places[0]).Solo = true;
      TRY(Again({Places[0].Of, {Places[0].Index}}));
      if (!at(Places[0]).passes())
        return Error::success();
    }
    if (!Fails && TRY(statusHidesFailure(Places)))
      return Error::success();

    Status.detail(format("'{0}' {1} only as the project runs it, so it is run "
                         "that way",
                         All[Origin].Name, Fails ? "fails" : "passes"));
    const size_t Index = replace(Origin, Places);
    TRY(Again({Index, {0}}));
    if (All[Index].Cases[0].fails() != Fails && All[Index].Native) {
      delegate(All[Index], runAhead(Origin));
      All[Index].Programs.clear();
      TRY(Again({Index, {0}}));
    }
    Case &Whole = All[Index].Cases[0];
    Whole.Flaky |= Whole.fails() != Fails;
    return Error::success();
  }

  /// Whether a case is seen to fail in a program that succeeds all the same.
  /// The runner then does not contradict us: it only looks less closely.
  Expected<bool> statusHidesFailure(ArrayRef<CasePlace> Places) const {
    if (!All[Places[0].Of].Dialect || any(Places, &Case::hangs))
      return false;
    Batch Work{Places[0].Of, {}};
    for (const CasePlace Place : Places)
      Work.Cases.push_back(Place.Index);
    Sandbox &Box = *TRY(Workers.sandbox(0));
    TRY(Box.reset());
    const ProcessResult Ran = TRY(Box.run(Run.command(Work, false), Until));
    return Ran.succeeded() && isFailure(Run.judge(Work, Ran).Result);
  }

  /// Adds an entry that runs the test whole, in place of its cases. The old one
  /// stays, as it may hold the cases of other tests.
  size_t replace(size_t Origin, ArrayRef<CasePlace> Places) {
    for (const CasePlace Place : Places)
      at(Place).Counts = false;
    Entry Whole = All[Origin];
    All[Origin].Selected = false;
    Whole.makeWhole(All.size(), true);
    if (Whole.Native) {
      std::vector<const Entry *> Ahead;
      for (const size_t Earlier : Whole.After)
        if (All[Earlier].Native == Whole.Native)
          Ahead.push_back(&All[Earlier]);
      delegate(Whole, Ahead);
    }
    All.push_back(std::move(Whole));
    return All.size() - 1;
  }

  std::vector<const Entry *> runAhead(size_t Origin) const {
    std::vector<const Entry *> Ahead;
    for (const Entry &Earlier : ArrayRef(All).take_front(Origin))
      if (Earlier.Selected && Earlier.Native == All[Origin].Native)
        Ahead.push_back(&Earlier);
    return Ahead;
  }

  Entries &All;
  const Runner &Run;
  Crew &Workers;
  const Remeasure Again;
  const Deadline &Until;
  Progress &Status;
};

} // namespace

Error reconcile(Entries &All, const Runner &Run, Crew &Workers, Remeasure Again,
                const Deadline &Until, Progress &Status) {
  return Reconciler(All, Run, Workers, Again, Until, Status).run();
}

} // namespace repair::suite
