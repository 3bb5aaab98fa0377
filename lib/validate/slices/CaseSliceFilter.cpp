#include "validate/slices/CaseSliceFilter.h"

#include "validate/execute/FailureProgress.h"

namespace repair::schemata {

/// A test with no word for a failure ends there by itself.
bool CaseSliceFilter::endsAtFailure(const VariantResult &Ran) const {
  return Ran.Seen.Stopped == control::StopReason::PrintedFailure ||
         Ran.Test.Result == Outcome::Crashed ||
         (Slice.FailureText.empty() && Ran.Test.Result == Outcome::Failed &&
          !Ran.overBudget());
}

/// The test cannot say where a case starts. So count the visits to all sites up
/// to its failure, and go back by as many as the trace allows the slice.
Expected<std::optional<RunPart>>
CaseSliceFilter::findStart(const MutantSchema &Schema,
                           SchemaSandbox &Sandboxed) {
  if (std::scoped_lock Guard(Lock); Starts.contains(&Schema))
    return Starts[&Schema];
  const RunPart ToFailure{.Process = Slice.Process ? &*Slice.Process : nullptr,
                          .JudgesItself = true,
                          .FailureText = Slice.FailureText};
  std::optional<RunPart> Start = ToFailure;
  for (unsigned Number : Schema.sitesInUse())
    if (runsOf(Schema, Number).InAll > 0)
      Start->Counted.push_back(Number);
  VariantRunner Counting(Sandboxed, Env, {Test}, Start->Counted, ToFailure);
  const VariantResult Ran = TRY(Counting.run({.CountsToFailure = true}, Until));
  const uint64_t Visits = Ran.Seen.BeforeFailure;
  const uint64_t Inside = runsOf(Schema, Start->Counted).Inside;
  Start->Skipped = Visits - std::min(Visits, Inside + 1);
  if (!Counting.forks() || Counting.missedSwitches() || Visits == 0 ||
      !endsAtFailure(Ran))
    Start.reset();
  std::scoped_lock Guard(Lock);
  return Starts[&Schema] = Start;
}

Error CaseSliceFilter::runCases(const ScreenTask &Task, WorkerState &State) {
  const MutantSchema &Schema = Task.From->Schema;
  if (!State.Kept) {
    const std::optional<RunPart> Start =
        TRY(findStart(Schema, *State.Sandboxed));
    if (!Start)
      return Error::success();
    State.Kept = std::make_unique<VariantRunner>(
        *State.Sandboxed, Env, std::vector{Test}, ArrayRef<unsigned>(), *Start);
  }
  VariantRunner &Cases = *State.Kept;
  const std::vector<unsigned> Sites = Schema.sitesOf(Task.Members);
  Cases.watch(Sites, Until);
  RunBudget Budget = budgetForTheRest(Schema, Sites);
  const VariantResult Control = TRY(Cases.run({.Budget = Budget}, Until));
  if (!endsAtFailure(Control))
    return Error::success();
  noteFailureIn(*Task.From);
  Budget.UsualSteps = Control.Seen.Steps;
  if (Control.Seen.Steps > 0)
    Cases.forkAtWatchedSites();

  const FailureProgress Progression(Env.Tests.tests()[Test].Stdout,
                                    Control.Test);
  // A hang takes as long as the rest of the test might, and seldom comes alone.
  // So after one, the others at its site are left to a retry.
  bool HasHung = false;
  const auto Run = [&](VariantRun Request) -> Expected<VariantResult> {
    if (HasHung && Scale == 1 && Budget.Cpu > Seconds(1))
      Request.Budget.Cpu = RunBudget::after(Control).Cpu;
    VariantResult Ran = TRY(Cases.run(Request, Until));
    HasHung |= Ran.overBudget() && Ran.Seen.Steps <= Budget.Steps;
    countLongRuns(Ran.Test.passed());
    if (!Ran.overBudget())
      Ran.Remaining = Progression.read(Ran.Test);
    return Ran;
  };
  ObservationMap Seen;
  if (Control.Seen.Steps > 0)
    Seen = TRY(runByEquivalence(Schema.Patches, Task.Members, Budget, Run));
  else
    for (size_t Member : Task.Members)
      Seen[Member] = {};
  for (const auto &[Member, Observed] : Seen)
    settle(Task[Member], Observed);
  return Error::success();
}

Error CaseSliceFilter::run(ArrayRef<ScreenTask> Tasks) {
  return forEach(Tasks, "ran the slice for",
                 [&](const ScreenTask &Task, WorkerState &State) {
                   return runCases(Task, State);
                 });
}

} // namespace repair::schemata
