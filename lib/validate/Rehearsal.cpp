#include "validate/Rehearsal.h"

#include "validate/Gauge.h"
#include "validate/QuotedDiff.h"
#include "llvm/Support/xxhash.h"

namespace repair::woven {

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

/// The test cannot say where a case starts. So count the visits to all sites up
/// to its failure, and go back by as many as the trace allows the excerpt.
Expected<std::optional<RunPart>> Rehearsal::findStart(const Weave &Woven,
                                                      Station &At) {
  if (std::scoped_lock Guard(Lock); Starts.contains(&Woven))
    return Starts[&Woven];
  std::optional<RunPart> Start = RunPart{&Part};
  for (unsigned Number : Woven.sitesInUse())
    if (runsOf(Woven, Number).InAll > 0)
      Start->Counted.push_back(Number);
  Runner Scout(At, Bed.Tests, {Test}, Start->Counted, {&Part});
  const TrialResult Ran = TRY(Scout.run({.CountsToComplaint = true}, Until));
  const uint64_t Visits = Ran.Seen.BeforeComplaint;
  const uint64_t Inside = runsOf(Woven, Start->Counted).Inside;
  Start->Skipped = Visits - std::min(Visits, Inside + 1);
  if (!Scout.forks() || Visits == 0 || !Ran.failsPlainly())
    Start.reset();
  std::scoped_lock Guard(Lock);
  return Starts[&Woven] = Start;
}

Error Rehearsal::runCases(const ScreenTask &Task, Desk &Own) {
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

/// Leaves the digest of a new output in the verdict, for `judgeOutputs`.
Error Rehearsal::runProcess(const ScreenTask &Task, Station &At) {
  const Weave &Woven = Task.From->Woven;
  const std::vector<unsigned> Sites = Woven.sitesOf(Task.Members);
  Runner Alone(At, Bed.Tests, {Test}, Sites, {&Part});
  const TrialResult Control = TRY(Alone.run({}, Until));
  if (Control.Test.Result == Outcome::Cancelled)
    return Error::success();
  const auto StdoutOf = [](const TrialResult &Ran) {
    return StringRef(Ran.Test.Output).split('\0').first;
  };
  const QuotedDiff Wanted(Part.IsOnlyProcess ? "" : Part.Said,
                          StdoutOf(Control));
  const auto Run = [&](const Trial &What) -> Expected<TrialResult> {
    TrialResult Ran = TRY(Alone.run(What, Until));
    if (Ran.Test.Result != Outcome::Failed || Ran.overBudget() ||
        Ran.Test.Output == Control.Test.Output)
      return Ran;
    Ran.Still.Digest = llvm::xxh3_64bits(Ran.Test.Output);
    if (!Wanted.allows(StdoutOf(Ran))) {
      std::scoped_lock Guard(Lock);
      Outputs.try_emplace(Ran.Still.Digest, Ran.Still);
    }
    return Ran;
  };
  Observations Seen;
  if (Control.Seen.Steps > 0)
    Seen = TRY(observe(Woven.Patches, Task.Members,
                       RunBudget::after(Control).times(Scale), Run));
  else if (runsOf(Woven, Sites).Inside == 0)
    for (size_t Member : Task.Members)
      Seen[Member] = {};
  for (const auto &[Member, Saw] : Seen)
    if (Saw.Still.Digest)
      Task[Member].Out = {.Still = Saw.Still, .Visits = Saw.Visits};
    else
      settle(Task[Member], Saw);
  return Error::success();
}

/// Runs the whole test once for each new output, with the best patch that gives
/// it. If the test still complains of that process, no such patch can pass.
Error Rehearsal::judgeOutputs(ArrayRef<ScreenTask> Tasks) {
  std::vector<ScreenTask> Models;
  for (const ScreenTask &Task : Tasks)
    for (size_t Member : Task.Members)
      if (const Entry &Each = Task[Member];
          Each.Out.Result == Verdict::Untried && Each.Out.Still.Digest &&
          !Each.isProbe() && Outputs.try_emplace(Each.Out.Still.Digest).second)
        Models.push_back({Task.From, {Member}});

  const Gauge Meter(Bed.Tests.tests()[Test].Stdout, Bed.Before.Results[Test]);
  const auto Judge = [&](const ScreenTask &Task, Desk &Own) -> Error {
    const Weave &Woven = Task.From->Woven;
    const size_t Member = Task.Members.front();
    const std::vector<unsigned> Sites = Woven.sitesOf(Member);
    const TrialResult Ran = TRY(Runner(*Own.At, Bed.Tests, {Test}, Sites)
                                    .run({Woven.Patches[Member].Switches,
                                          {},
                                          budgetForTheRest(Woven, Sites)},
                                         Until));
    const Symptom Printed = Task[Member].Out.Still;
    if (Ran.Test.Result != Outcome::Failed || Ran.overBudget())
      return Error::success();
    if (Part.IsOnlyProcess)
      Outputs.at(Printed.Digest) = Meter.read(Ran.Test);
    else if (StringRef(Ran.Test.Output).contains(Part.Complaint))
      Outputs.at(Printed.Digest) = Printed;
    return Error::success();
  };
  TRY(runTasks(Models, "judged the outputs of", Bed, Until, Judge));

  for (const ScreenTask &Task : Tasks)
    for (size_t Member : Task.Members) {
      Entry &Each = Task[Member];
      if (Each.Out.Result != Verdict::Untried || !Each.Out.Still.Digest)
        continue;
      const auto Known = Outputs.find(std::exchange(Each.Out.Still, {}).Digest);
      if (Known == Outputs.end())
        settle(Each, {Observation::OverBudget});
      else if (Known->second)
        settle(Each, {.Still = *Known->second, .Visits = Each.Out.Visits});
      else
        settle(Each, {Observation::Passed});
    }
  return Error::success();
}

Error Rehearsal::run(ArrayRef<ScreenTask> Tasks) {
  TRY(runTasks(
      Tasks, "rehearsed", Bed, Until, [&](const ScreenTask &Task, Desk &Own) {
        // The compiler may have run it, where no switch is on.
        if (Task[Task.Members.front()].site().InConstexpr)
          return Error(Error::success());
        return Part.Process ? runProcess(Task, *Own.At) : runCases(Task, Own);
      }));
  return Part.Process ? judgeOutputs(Tasks) : Error::success();
}

} // namespace repair::woven
