#include "validate/slices/CaseSliceFilter.h"

namespace repair::schemata {

static Counter NumPassedEarly("slice.passed-early");
static Counter NumSampled("slice.rest-left-to-confirmation");

static bool wasCutShort(const VariantResult &Ran) {
  return Ran.Seen.Stopped == control::StopReason::FarEnough;
}

RunPart CaseSliceFilter::upToFailure() const {
  return {.Process = Slice.Process ? &*Slice.Process : nullptr,
          .JudgesItself = true,
          .FailureText = Slice.FailureText};
}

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
  std::optional<RunPart> Start = upToFailure();
  for (unsigned Number : Schema.sitesInUse())
    if (runsOf(Schema, Number).InAll > 0)
      Start->Counted.push_back(Number);
  VariantRunner Counting(Sandboxed, Env, {Test}, Start->Counted, upToFailure());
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

/// A hang takes all of its budget, and seldom comes alone. So after one, the
/// others at its site get the shorter time, and else are left to a retry.
Expected<ObservationMap> CaseSliceFilter::observe(
    const ScreenTask &Task, VariantRunner &Cases, const RunBudget &Budget,
    Seconds AfterHang, const FailureProgress &Progression, Counter &CutShort) {
  bool HasHung = false;
  return runByEquivalence(
      Task.From->Schema.Patches, Task.Members, Budget,
      [&](VariantRun Request) -> Expected<VariantResult> {
        if (HasHung && Scale == 1)
          Request.Budget.Cpu = AfterHang;
        VariantResult Ran = TRY(Cases.run(Request, Until));
        HasHung |= Ran.overBudget() && Ran.Seen.Steps <= Budget.Steps;
        countLongRuns(Ran.Test.passed() && !wasCutShort(Ran));
        CutShort += wasCutShort(Ran);
        if (!Ran.overBudget())
          Ran.Remaining = Progression.read(Ran.Test);
        return Ran;
      });
}

Error CaseSliceFilter::runCases(const ScreenTask &Task, WorkerState &State) {
  const MutantSchema &Schema = Task.From->Schema;
  const std::vector<unsigned> Sites = Schema.sitesOf(Task.Members);
  // It is set before any slice, and the search rations whole runs with builds.
  if (llvm::any_of(Sites, [&](unsigned Number) {
        return Schema.site(Number).isGlobal();
      })) {
    for (size_t Member : Task.Members)
      Task[Member].Validation = {Verdict::NeedsBuild};
    return Error::success();
  }
  const bool IsFirst = !State.Kept;
  if (IsFirst) {
    const std::optional<RunPart> Start =
        TRY(findStart(Schema, *State.Sandboxed));
    if (!Start)
      return Error::success();
    State.Kept = std::make_unique<VariantRunner>(
        *State.Sandboxed, Env, std::vector{Test}, ArrayRef<unsigned>(), *Start);
  }
  VariantRunner &Cases = *State.Kept;
  Cases.watch(Sites, Until);
  RunBudget Budget = budgetForTheRest(Schema, Sites);
  const VariantResult Control = TRY(Cases.run({.Budget = Budget}, Until));
  if (!endsAtFailure(Control))
    return Error::success();
  noteFailureIn(*Task.From);
  const FailureProgress Progression(Env.Tests.tests()[Test].Stdout,
                                    Control.Test);
  if (std::scoped_lock Guard(Lock); !Progressions.contains(&Schema))
    Progressions.emplace(&Schema, Progression);

  Seconds AfterHang =
      Budget.Cpu > Seconds(1) ? RunBudget::after(Control).Cpu : Budget.Cpu;
  if (IsFirst && !Slice.FailureText.empty())
    TRY(Cases.findLandmarks(RunBudget::after(Control), Until));
  if (const auto ToLandmarks = Cases.timeToLandmarks()) {
    // With its check passed, the case may have more to do than it had.
    AfterHang = RunBudget::least().Cpu + 3 * *ToLandmarks;
    Budget.Cpu =
        std::min(Budget.Cpu, AfterHang + Env.baselineCost(Test) * Scale / 16);
  } else {
    // The original may end at its failure, and so show nothing of what follows.
    Budget.EnoughSteps = 2 * Control.Seen.Steps + 1;
  }
  Budget.UsualSteps = Control.Seen.Steps;
  ObservationMap Seen;
  if (Control.Seen.Steps > 0) {
    Cases.forkAtWatchedSites();
    Seen = TRY(
        observe(Task, Cases, Budget, AfterHang, Progression, NumPassedEarly));
  } else {
    for (size_t Member : Task.Members)
      Seen[Member] = {};
  }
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

/// A run ends at its first failure here too. Only the best survivors have to
/// pass all of a very long test, as of a long suite, so it also ends once it
/// has visited the site as often as the trace did.
Expected<std::optional<ObservationMap>>
CaseSliceFilter::runWholeTest(const ScreenTask &Task,
                              SchemaSandbox &Sandboxed) {
  constexpr uint64_t VeryLong = 16;
  const MutantSchema &Schema = Task.From->Schema;
  // `run` has ended, so nothing adds to these.
  const auto Progression = Progressions.find(&Schema);
  if (Progression == Progressions.end() || Slice.FailureText.empty() ||
      Slice.Group || mayBeConstant(Task))
    return std::nullopt;
  const std::vector<unsigned> Sites = Schema.sitesOf(Task.Members);
  RunBudget Budget = budgetForTheRest(Schema, Sites).times(2);
  if (const uint64_t Visits = runsOf(Schema, Sites).Traced;
      Visits > 0 && Slice.TimesLonger >= VeryLong && Scale == 1)
    Budget.EnoughSteps = Visits;
  VariantRunner Whole(Sandboxed, Env, {Test}, Sites, upToFailure());
  ObservationMap Seen = TRY(observe(Task, Whole, Budget, Budget.Cpu,
                                    Progression->second, NumSampled));
  if (Whole.missedSwitches())
    return std::nullopt;
  for (const auto &[Member, Observed] : Seen)
    Task[Member].Validation.FromSlice = Observed.Result == Observation::Failed;
  return Seen;
}

} // namespace repair::schemata
