#include "validate/slices/SliceFilter.h"

#include "core/Counter.h"

namespace repair::schemata {

static Counter NumSliceRejected("slice.rejected");

Error SliceFilter::forEach(ArrayRef<ScreenTask> Tasks, StringRef Work,
                           TaskStep Step) {
  return Workers.run(
      Tasks, Work, [&](const ScreenTask &Task, WorkerState &State) -> Error {
        return mayBeConstant(Task) ? Error::success() : Step(Task, State);
      });
}

TestSlice::Runs SliceFilter::runsOf(const MutantSchema &Schema,
                                    ArrayRef<unsigned> Sites) const {
  TestSlice::Runs Sum;
  for (unsigned Number : Sites) {
    const SchemaSite &Where = Schema.site(Number);
    if (const auto Found = Slice.Lines.find({Where.File, Where.Line});
        Found != Slice.Lines.end()) {
      Sum.Inside += Found->second.Inside;
      Sum.InAll += Found->second.InAll;
      Sum.Traced += Found->second.Traced;
    }
  }
  return Sum;
}

/// A patch that fixes the slice may run on to the test's end.
RunBudget SliceFilter::budgetForTheRest(const MutantSchema &Schema,
                                        ArrayRef<unsigned> Sites) const {
  RunBudget Budget = RunBudget::least();
  Budget.Steps += 4 * runsOf(Schema, Sites).InAll;
  Budget.Cpu += 2 * Env.baselineCost(Test);
  return Budget.times(Scale);
}

void SliceFilter::settle(PendingPatch &Pending,
                         const Observation &Observed) const {
  if (Observed.Result != Observation::Passed)
    Pending.Validation = {.Result = Observed.Result == Observation::Failed
                                        ? Verdict::Fails
                                        : Verdict::Undecided,
                          .Remaining = Observed.Remaining,
                          .FromSlice = Observed.Result == Observation::Failed};
  else if (Pending.isProbe())
    Pending.Validation = {Verdict::Partial, {Test}};
  NumSliceRejected +=
      Observed.Result == Observation::Failed && !Pending.isProbe();
  Env.Status.advance(Observed.Result != Observation::Passed &&
                     !Pending.isProbe());
}

} // namespace repair::schemata
