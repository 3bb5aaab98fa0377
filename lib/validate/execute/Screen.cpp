#include "validate/execute/Screen.h"

#include "core/Counter.h"
#include "localize/coverage/TracePlan.h"
#include "validate/execute/FailureProgress.h"
#include "llvm/ADT/StableHashing.h"

namespace repair::schemata {

using namespace std::chrono_literals;

static Counter NumFallbacks("schema.fallbacks");
static Counter NumControlsSkipped("passing.controls-skipped");
static Counter NumDetours("passing.detours");
static Counter NumKillerRuns("passing.killers-first");
static Counter NumKillerKills("passing.killed-by-killers");

void KillCounts::record(TestId Id) {
  std::scoped_lock Guard(Lock);
  ++Kills[Id];
}

std::vector<TestId> KillCounts::best(ArrayRef<TestId> Among) const {
  constexpr size_t Few = 3;
  std::scoped_lock Guard(Lock);
  std::vector<TestId> Best;
  for (TestId Id : llvm::make_first_range(Kills))
    if (llvm::binary_search(Among, Id))
      Best.push_back(Id);
  llvm::stable_sort(
      Best, [&](TestId A, TestId B) { return Kills.at(A) > Kills.at(B); });
  Best.resize(std::min(Best.size(), Few));
  return Best;
}

Screen::Screen(const Testbed &Env, const Coverage *Covered,
               const TestGoal &Goal, const Deadline &Until,
               SchemaSandbox &Sandboxed, const MutantSchema &Schema,
               std::vector<size_t> Members,
               std::function<Verdict &(size_t)> VerdictOf)
    : Env(Env), Covered(Covered), Goal(Goal), Until(Until),
      Sandboxed(Sandboxed), Schema(Schema), Unsettled(std::move(Members)),
      VerdictOf(std::move(VerdictOf)), Watched(Schema.sitesOf(Unsettled)) {}

bool Screen::isPastSlice(ArrayRef<TestId> Group) const {
  return Goal.MaySkipRuns && Group.front() == Goal.Failing.front() && Covered &&
         Covered->sliceOf(Group.front());
}

RunBudget Screen::budgetFor(ArrayRef<TestId> Group, bool WasFailing,
                            const VariantResult &Control) const {
  if (Goal.Patient)
    return {};
  RunBudget Budget = RunBudget::after(Control);
  // The original stopped at the first test of a failing group.
  if (WasFailing && Group.size() > 1) {
    Budget.Steps *= Group.size();
    Budget.Cpu += 4 * Env.baselineCost(Group);
  }
  // Few get past the first test, so they can have more.
  const bool IsFirst = WasFailing && Group.front() == Goal.Failing.front();
  // These may go on to what the original never ran.
  const bool IsPastSlice = isPastSlice(Group);
  if (IsPastSlice)
    Budget.Cpu += 2 * Env.baselineCost(Group);
  Budget = Budget.times(Goal.Budget * (IsFirst || Goal.EveryTest ? 1 : 4));
  if (IsPastSlice)
    Budget.Steps = RunBudget().Steps;
  return Budget;
}

/// Whether its trace or the build shows that a test never gets to a site.
bool Screen::cannotRun(TestId Id, const SchemaSite &Where) const {
  if (const auto Reaching =
          Covered ? Covered->testsAt(Where.File, Where.Line) : std::nullopt)
    return !llvm::binary_search(*Reaching, Id);
  const Project &Proj = Env.Space.project();
  const std::vector<size_t> Run = unitsRunBy(Env.Tests.tests()[Id], Proj);
  return llvm::none_of(Proj.unitsReading(Where.File), [&](size_t Unit) {
    return llvm::binary_search(Run, Unit);
  });
}

/// Why the switches can tell nothing about failing tests, given their run with
/// none on. That it reached no site counts only if it could have said so.
std::optional<StringRef>
Screen::obstacleTo(ArrayRef<TestId> Group, const VariantRunner &Tests,
                   const VariantResult &Control) const {
  if (Control.Test.passed())
    return "does not fail as the baseline does";
  if (Tests.missedSwitches())
    return "runs in a process that cannot load the switches";
  if (Control.Seen.Steps > 0)
    return std::nullopt;
  for (unsigned Number : Watched) {
    const SchemaSite &Where = Schema.site(Number);
    if (Where.InConstexpr)
      return "may be run by the compiler";
    if (!Tests.loaded(Schema.FirstSites.at(Where.File)) &&
        !llvm::all_of(Group, [&](TestId Id) { return cannotRun(Id, Where); }))
      return "does not load the switches";
  }
  return std::nullopt;
}

void Screen::fallBackToPlainBuilds(StringRef Obstacle) {
  ++NumFallbacks;
  const SchemaSite &Where = Schema.site(Watched.front());
  Env.Status.detail(format(
      "the schema at {0}:{1} {2}; its candidates need builds of their own",
      Where.File, Where.Line, Obstacle));
  for (size_t Member : std::exchange(Unsettled, {}))
    VerdictOf(Member) = {Verdict::NeedsBuild};
}

Expected<ObservationMap> Screen::run(const std::vector<TestId> &Group,
                                     bool WasFailing, StopTest StopAfter) {
  if (Unsettled.empty() || Until.expired())
    return ObservationMap();
  VariantRunner Tests(Sandboxed, Env, Group, Watched);
  const auto RunCounted = [&](const VariantRun &Request) {
    Sandboxed.LongRuns += WasFailing && isPastSlice(Group);
    return Tests.run(Request, Until);
  };
  const Seconds Cost = Env.baselineCost(Group);
  // The original does the same with any sites watched, so a slow group shows it
  // once. Of a failing test, the slice has shown that these sites work.
  if ((!WasFailing || isPastSlice(Group)) && Cost > 100ms && !Goal.Patient &&
      Sandboxed.AsAtFirst.contains(Group)) {
    ++NumControlsSkipped;
    ObservationMap Seen =
        TRY(runByEquivalence(Schema.Patches, Unsettled,
                             {.Cpu = (WasFailing ? 6 : 4) * Cost, .Waits = 4},
                             RunCounted, StopAfter));
    if (!WasFailing || !Tests.missedSwitches())
      return Seen;
  }
  RunBudget ControlBudget{.Cpu = 20ms + 20 * Cost};
  if (Env.Before.Results[Group.front()].Result > Outcome::Crashed)
    ControlBudget = {.Steps = 200'000, .Cpu = ControlBudget.Cpu, .Waits = 4};
  const VariantResult Control = TRY(Tests.run({{}, {}, ControlBudget}, Until));
  if (Control.Test.Result == Outcome::Cancelled)
    return ObservationMap();
  std::optional<FailureProgress> Progression;
  if (WasFailing && Group.front() == Goal.Failing.front())
    Progression.emplace(Env.Tests.tests()[Group.front()].Stdout,
                        Env.Before.Results[Group.front()]);
  Sandboxed.LostFailure |= WasFailing && Control.Test.passed();
  Sandboxed.FailsOtherwise |= Progression && !Control.overBudget() &&
                              Progression->read(Control.Test).Progress != 0;
  if (const auto Obstacle =
          WasFailing ? obstacleTo(Group, Tests, Control) : std::nullopt)
    fallBackToPlainBuilds(*Obstacle);
  else if (Control.Test.passed() != WasFailing)
    Sandboxed.AsAtFirst.insert(Group);
  // A passing test that shows nothing here is left to the confirmation.
  if (Control.Seen.Steps == 0 || Control.Test.passed() == WasFailing) {
    ObservationMap Unchanged;
    for (size_t Member : Unsettled)
      Unchanged[Member] = {WasFailing ? Observation::Failed
                                      : Observation::Passed};
    return Unchanged;
  }
  return runByEquivalence(
      Schema.Patches, Unsettled, budgetFor(Group, WasFailing, Control),
      [&](const VariantRun &Request) {
        Expected<VariantResult> Ran = RunCounted(Request);
        if (Progression && Ran && !Ran->overBudget())
          Ran->Remaining = Progression->read(Ran->Test);
        return Ran;
      },
      StopAfter);
}

/// Enters what was seen in the verdicts, and closes those that it settles.
void Screen::note(const ObservationMap &Seen, ArrayRef<TestId> Group,
                  bool WasFailing) {
  for (const auto &[Member, Observed] : Seen) {
    Verdict &Validation = VerdictOf(Member);
    if (Observed.Result == Observation::Passed) {
      if (WasFailing)
        llvm::append_range(Validation.Fixed, Group);
      continue;
    }
    if (Observed.Remaining.Digest)
      Validation.Remaining = Observed.Remaining;
    if (!WasFailing)
      Validation.Broken.push_back(Observed.Culprit.value_or(Group.front()));
    if (!Goal.EveryTest)
      Validation.Result = Observed.Result == Observation::OverBudget
                              ? Verdict::Undecided
                              : Verdict::Fails;
  }
  llvm::erase_if(Unsettled, [&](size_t Member) {
    return VerdictOf(Member).Result != Verdict::Untried;
  });
}

/// Sums, since the order of the groups depends on measured times.
void Screen::addBehaviour(const ObservationMap &Seen, ArrayRef<TestId> Group,
                          bool WasFailing) {
  for (const auto &[Member, Observed] : Seen) {
    Verdict &Validation = VerdictOf(Member);
    if (const uint64_t Family = Schema.Patches[Member].Family;
        Family && Observed.Trace)
      Validation.Behaviour +=
          llvm::stable_hash_combine(Family, Group.front(), Observed.Trace);
    Footprint Acts = Observed.Acts;
    if (!WasFailing)
      Acts.InPassing = Acts.Departures;
    // A guard that had one outcome must have acted on it to fix the test.
    else if (Acts.Departures == 0)
      Acts.Departures = Acts.Visits;
    Validation.Acts += Acts;
  }
}

/// Cheapest first. Only a large difference counts, so that the order seldom
/// varies.
std::vector<std::vector<TestId>> Screen::groupsOf(ArrayRef<TestId> Ids) const {
  std::vector<std::vector<TestId>> Groups;
  if (Goal.EveryTest)
    for (TestId Id : Ids)
      Groups.push_back({Id});
  else if (!Ids.empty())
    Groups = Env.Tests.groups(Ids);
  std::ranges::stable_sort(Groups, {}, [&](const std::vector<TestId> &Group) {
    return llvm::Log2_64(Env.baselineCost(Group) / 50ms + 1) / 2;
  });
  return Groups;
}

Expected<std::vector<size_t>>
Screen::runFailingTests(std::optional<ObservationMap> OfFirst) && {
  if (Goal.Failing.empty())
    return Unsettled;
  auto Groups = groupsOf(ArrayRef(Goal.Failing).drop_front());
  Groups.insert(Groups.begin(), {Goal.Failing.front()});
  for (const std::vector<TestId> &Group : Groups) {
    const ObservationMap Seen = OfFirst ? *std::exchange(OfFirst, std::nullopt)
                                        : TRY(run(Group, /*WasFailing=*/true));
    addBehaviour(Seen, Group, /*WasFailing=*/true);
    note(Seen, Group, /*WasFailing=*/true);
    llvm::erase_if(Unsettled,
                   [&](size_t Member) { return !Seen.contains(Member); });
  }
  return Unsettled;
}

/// A group is slow next to one case, so a case that catches one patch is tried
/// on the others before the group runs again.
Error Screen::runPassingGroup(const std::vector<TestId> &Group,
                              KillCounts &Kills) {
  constexpr size_t WorthADetour = 4;
  std::vector<size_t> Through;
  std::set<TestId> RunAlone;
  while (!Unsettled.empty() && !Until.expired()) {
    std::optional<TestId> Killer;
    const ObservationMap Seen =
        TRY(run(Group, /*WasFailing=*/false, [&](const Observation &Observed) {
          if (Observed.Result == Observation::Passed)
            return false;
          const TestId Culprit = Observed.Culprit.value_or(Group.front());
          Kills.record(Culprit);
          if (Group.size() > 1 && Unsettled.size() >= WorthADetour &&
              RunAlone.insert(Culprit).second)
            Killer = Culprit;
          return Killer.has_value();
        }));
    addBehaviour(Seen, Group, /*WasFailing=*/false);
    note(Seen, Group, /*WasFailing=*/false);
    llvm::copy_if(Unsettled, std::back_inserter(Through),
                  [&](size_t Member) { return Seen.contains(Member); });
    llvm::erase_if(Unsettled,
                   [&](size_t Member) { return Seen.contains(Member); });
    if (!Killer)
      break;
    ++NumDetours;
    note(TRY(run({*Killer}, false)), *Killer, false);
  }
  Unsettled = std::move(Through);
  return Error::success();
}

Error Screen::runPassingTests(ArrayRef<TestId> Passing, KillCounts &Kills) && {
  auto Groups = groupsOf(Passing);
  if (!Goal.EveryTest)
    for (TestId Killer : Kills.best(Passing)) {
      const size_t Before = Unsettled.size();
      if (std::erase(Groups, std::vector{Killer}))
        TRY(runPassingGroup({Killer}, Kills));
      else
        note(TRY(run({Killer}, false)), Killer, false);
      NumKillerRuns += Before;
      NumKillerKills += Before - Unsettled.size();
    }
  for (const std::vector<TestId> &Group : Groups)
    TRY(runPassingGroup(Group, Kills));
  for (size_t Member : Unsettled)
    VerdictOf(Member).Result = resultOf(VerdictOf(Member), Goal);
  return Error::success();
}

} // namespace repair::schemata
