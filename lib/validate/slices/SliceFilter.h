// Trying patches on a slice of a long failing test before the whole.
//
// If case 70 of 200 fails, a patch that still fails a run of that case alone
// very likely fails the test. That is no proof, since a patch may act in an
// earlier case, so such a verdict is marked `FromSlice` and the search checks
// some against the whole test.
#pragma once

#include "validate/Validator.h"
#include "validate/execute/Tasks.h"
#include "validate/execute/TestEquivalence.h"

namespace repair::schemata {

/// For the builds of one call of the validator.
class SliceFilter {
public:
  SliceFilter(const Testbed &Env, const TestGoal &Goal, const TestSlice &Slice,
              const Deadline &Until)
      : Env(Env), Test(Goal.Failing.front()), Scale(Goal.Budget), Slice(Slice),
        Until(Until), Workers(Env, Until), MaxLongRuns(Goal.MaxLongRuns) {}
  virtual ~SliceFilter() = default;

  /// Gives a verdict to those that fail there, and to probes. The others stay
  /// `Untried`.
  virtual Error run(ArrayRef<ScreenTask> Tasks) = 0;

  /// Runs the test for those that `run` has left, if the filter has a quicker
  /// way than the usual one.
  virtual Expected<std::optional<ObservationMap>>
  runWholeTest(const ScreenTask &, SchemaSandbox &) {
    return std::nullopt;
  }

  /// Safe on any thread. Ask only between tasks, so that the number of workers
  /// has no say.
  void countLongRuns(size_t Count) { LongRuns += Count; }
  size_t longRuns() const { return LongRuns; }
  bool hasLongRunsLeft() const { return LongRuns < MaxLongRuns; }

  /// With all switches off, the slice has failed by itself in this build.
  bool showsFailureIn(const SchemaBuild &Built) const {
    const std::scoped_lock Guard(Lock);
    return ShowingFailure.contains(&Built);
  }

protected:
  /// The compiler may have run it, where no switch is on.
  static bool mayBeConstant(const ScreenTask &Task) {
    return Task[Task.Members.front()].site().InConstexpr;
  }
  /// Takes the step for each task that a test slice can speak of.
  Error forEach(ArrayRef<ScreenTask> Tasks, StringRef Work, TaskStep Step);
  TestSlice::Runs runsOf(const MutantSchema &Schema,
                         ArrayRef<unsigned> Sites) const;
  RunBudget budgetForTheRest(const MutantSchema &Schema,
                             ArrayRef<unsigned> Sites) const;
  void settle(PendingPatch &Pending, const Observation &Observed) const;

  void noteFailureIn(const SchemaBuild &Built) {
    const std::scoped_lock Guard(Lock);
    ShowingFailure.insert(&Built);
  }

  mutable std::mutex Lock;
  const Testbed &Env;
  const TestId Test;
  const unsigned Scale;
  const TestSlice &Slice;
  const Deadline &Until;

private:
  std::set<const SchemaBuild *> ShowingFailure;
  TaskRunner Workers;
  const size_t MaxLongRuns;
  std::atomic<size_t> LongRuns = 0;
};

} // namespace repair::schemata
