#include "validate/slices/CaseRehearsal.h"

#include "validate/execute/Gauge.h"

namespace repair::woven {

/// The test cannot say where a case starts. So count the visits to all sites up
/// to its failure, and go back by as many as the trace allows the excerpt.
Expected<std::optional<RunPart>> CaseRehearsal::findStart(const Weave &Woven,
                                                          Station &At) {
  if (std::scoped_lock Guard(Lock); Starts.contains(&Woven))
    return Starts[&Woven];
  std::optional<RunPart> Start = RunPart{.Complaint = Part.Complaint};
  for (unsigned Number : Woven.sitesInUse())
    if (runsOf(Woven, Number).InAll > 0)
      Start->Counted.push_back(Number);
  Runner Scout(At, Bed.Tests, {Test}, Start->Counted,
               {.Complaint = Part.Complaint});
  const TrialResult Ran = TRY(Scout.run({.CountsToComplaint = true}, Until));
  const uint64_t Visits = Ran.Seen.BeforeComplaint;
  const uint64_t Inside = runsOf(Woven, Start->Counted).Inside;
  Start->Skipped = Visits - std::min(Visits, Inside + 1);
  if (!Scout.forks() || Scout.missedSwitches() || Visits == 0 ||
      !Ran.failsPlainly())
    Start.reset();
  std::scoped_lock Guard(Lock);
  return Starts[&Woven] = Start;
}

Error CaseRehearsal::runCases(const ScreenTask &Task, Desk &Own) {
  const Weave &Woven = Task.From->Woven;
  if (!Own.Kept) {
    const std::optional<RunPart> Start = TRY(findStart(Woven, *Own.At));
    if (!Start)
      return Error::success();
    Own.Kept = std::make_unique<Runner>(*Own.At, Bed.Tests, std::vector{Test},
                                        std::nullopt, *Start);
  }
  Runner &Cases = *Own.Kept;
  const std::vector<unsigned> Sites = Woven.sitesOf(Task.Members);
  Cases.watch(Sites);
  RunBudget Budget = budgetForTheRest(Woven, Sites);
  const TrialResult Control = TRY(Cases.run({.Budget = Budget}, Until));
  if (!Control.failsPlainly())
    return Error::success();
  Budget.UsualSteps = Control.Seen.Steps;

  const Gauge Meter(Bed.Tests.tests()[Test].Stdout, Control.Test);
  const auto Run = [&](const Trial &What) -> Expected<TrialResult> {
    TrialResult Ran = TRY(Cases.run(What, Until));
    if (!Ran.overBudget())
      Ran.Still = Meter.read(Ran.Test);
    return Ran;
  };
  Observations Seen;
  if (Control.Seen.Steps > 0)
    Seen = TRY(observe(Woven.Patches, Task.Members, Budget, Run));
  else
    for (size_t Member : Task.Members)
      Seen[Member] = {};
  for (const auto &[Member, Saw] : Seen)
    settle(Task[Member], Saw);
  return Error::success();
}

Error CaseRehearsal::run(ArrayRef<ScreenTask> Tasks) {
  return forEach(Tasks, "rehearsed", [&](const ScreenTask &Task, Desk &Own) {
    return runCases(Task, Own);
  });
}

} // namespace repair::woven
