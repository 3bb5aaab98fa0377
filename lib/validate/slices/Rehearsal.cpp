#include "validate/slices/Rehearsal.h"

namespace repair::woven {

Error Rehearsal::forEach(ArrayRef<ScreenTask> Tasks, StringRef Work,
                         TaskStep Step) const {
  return runTasks(Tasks, Work, Bed, Until,
                  [&](const ScreenTask &Task, Desk &Own) -> Error {
                    // The compiler may have run it, where no switch is on.
                    if (Task[Task.Members.front()].site().InConstexpr)
                      return Error::success();
                    return Step(Task, Own);
                  });
}

Excerpt::Runs Rehearsal::runsOf(const Weave &Woven,
                                ArrayRef<unsigned> Sites) const {
  Excerpt::Runs Sum;
  for (unsigned Number : Sites) {
    const Site &Where = Woven.site(Number);
    if (const auto Found = Part.Lines.find({Where.File, Where.Line});
        Found != Part.Lines.end()) {
      Sum.Inside += Found->second.Inside;
      Sum.InAll += Found->second.InAll;
    }
  }
  return Sum;
}

/// A patch that mends the excerpt runs on to the test's end.
RunBudget Rehearsal::budgetForTheRest(const Weave &Woven,
                                      ArrayRef<unsigned> Sites) const {
  RunBudget Budget = RunBudget::least();
  Budget.Steps += 4 * runsOf(Woven, Sites).InAll;
  Budget.Cpu += 2 * Bed.baselineCost(Test);
  return Budget.times(Scale);
}

void Rehearsal::settle(Entry &Each, const Observation &Saw) const {
  if (Saw.Result != Observation::Passed)
    Each.Out = {.Result = Saw.Result == Observation::Failed
                              ? Verdict::Fails
                              : Verdict::Undecided,
                .Still = Saw.Still,
                .Visits = Saw.Visits,
                .Presumed = Saw.Result == Observation::Failed};
  else if (Each.isProbe())
    Each.Out = {Verdict::Partial, {Test}};
  Bed.Status.advance(Saw.Result != Observation::Passed && !Each.isProbe());
}

} // namespace repair::woven
