#include "validate/execute/Screen.h"

#include "localize/coverage/Plan.h"
#include "validate/execute/Gauge.h"
#include "llvm/ADT/StableHashing.h"

namespace repair::woven {

using namespace std::chrono_literals;

void Killers::record(TestId Id) {
  std::scoped_lock Guard(Lock);
  ++Kills[Id];
}

std::vector<TestId> Killers::best(ArrayRef<TestId> Among) const {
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

Screen::Screen(const Testbed &Bed, const Coverage *Covered, const Goal &Aim,
               const Deadline &Until, Station &At, const Weave &Woven,
               std::vector<size_t> Members,
               std::function<Verdict &(size_t)> VerdictOf)
    : Bed(Bed), Covered(Covered), Aim(Aim), Until(Until), At(At), Woven(Woven),
      Open(std::move(Members)), VerdictOf(std::move(VerdictOf)),
      Watched(Woven.sitesOf(Open)) {}

RunBudget Screen::budgetFor(ArrayRef<TestId> Group, bool WasFailing,
                            const TrialResult &Control) const {
  if (Aim.Patient)
    return {};
  RunBudget Budget = RunBudget::after(Control);
  // The original stopped at the first test of a failing group.
  if (WasFailing && Group.size() > 1) {
    Budget.Steps *= Group.size();
    Budget.Cpu += 4 * Bed.baselineCost(Group);
  }
  // Few get past the first test, so they can have more.
  const bool IsFirst = WasFailing && Group.front() == Aim.Failing.front();
  return Budget.times(Aim.Budget * (IsFirst || Aim.EveryTest ? 1 : 4));
}

/// Whether its trace or the build shows that a test never gets to a site.
bool Screen::cannotRun(TestId Id, const Site &Where) const {
  if (const auto Reaching =
          Covered ? Covered->testsAt(Where.File, Where.Line) : std::nullopt)
    return !llvm::binary_search(*Reaching, Id);
  const Project &Proj = Bed.Space.project();
  const std::vector<size_t> Run = unitsRunBy(Bed.Tests.tests()[Id], Proj);
  return llvm::none_of(Proj.unitsReading(Where.File), [&](size_t Unit) {
    return llvm::binary_search(Run, Unit);
  });
}

/// Why the switches can tell nothing about failing tests, given their run with
/// none on. That it reached no site counts only if it could have said so.
std::optional<StringRef> Screen::obstacleTo(ArrayRef<TestId> Group,
                                            const Runner &Tests,
                                            const TrialResult &Control) const {
  if (Control.Test.passed())
    return "does not fail as the baseline does";
  if (Tests.missedSwitches())
    return "runs in a process that cannot load the switches";
  if (Control.Seen.Steps > 0)
    return std::nullopt;
  for (unsigned Number : Watched) {
    const Site &Where = Woven.site(Number);
    if (Where.InConstexpr)
      return "may be run by the compiler";
    if (!Tests.loaded(Woven.FirstSites.at(Where.File)) &&
        !llvm::all_of(Group, [&](TestId Id) { return cannotRun(Id, Where); }))
      return "does not load the switches";
  }
  return std::nullopt;
}

void Screen::stepAside(StringRef Obstacle) {
  const Site &Where = Woven.site(Watched.front());
  Bed.Status.detail(
      format("the woven {0}:{1} {2}; its candidates need builds of their own",
             Where.File, Where.Line, Obstacle));
  for (size_t Member : std::exchange(Open, {}))
    VerdictOf(Member) = {Verdict::NeedsBuild};
}

Expected<Screen::Observations> Screen::run(const std::vector<TestId> &Group,
                                           bool WasFailing,
                                           StopTest StopAfter) {
  if (Open.empty() || Until.expired())
    return Observations();
  Runner Tests(At, Bed.Tests, Group, Watched);
  const Seconds Cost = Bed.baselineCost(Group);
  // The original passes with any sites watched, so a slow group shows it once.
  if (!WasFailing && Cost > 100ms && !Aim.Patient && At.Passes.contains(Group))
    return observe(
        Woven.Patches, Open, {.Cpu = 4 * Cost},
        [&](const Trial &What) { return Tests.run(What, Until); }, StopAfter);
  RunBudget ControlBudget{.Cpu = 20ms + 20 * Cost};
  if (Bed.Before.Results[Group.front()].Result > Outcome::Crashed)
    ControlBudget.Steps = 200'000;
  const TrialResult Control = TRY(Tests.run({{}, {}, ControlBudget}, Until));
  if (Control.Test.Result == Outcome::Cancelled)
    return Observations();
  if (Control.Test.passed())
    At.Passes.insert(Group);
  if (const auto Obstacle =
          WasFailing ? obstacleTo(Group, Tests, Control) : std::nullopt)
    stepAside(*Obstacle);
  // A passing test that shows nothing here is left to the confirmation.
  if (Control.Seen.Steps == 0 || Control.Test.passed() == WasFailing) {
    Observations Unchanged;
    for (size_t Member : Open)
      Unchanged[Member] = {WasFailing ? Observation::Failed
                                      : Observation::Passed};
    return Unchanged;
  }
  std::optional<Gauge> Meter;
  if (WasFailing && Group.front() == Aim.Failing.front())
    Meter.emplace(Bed.Tests.tests()[Group.front()].Stdout,
                  Bed.Before.Results[Group.front()]);
  return observe(
      Woven.Patches, Open, budgetFor(Group, WasFailing, Control),
      [&](const Trial &What) {
        Expected<TrialResult> Ran = Tests.run(What, Until);
        if (Meter && Ran && !Ran->overBudget())
          Ran->Still = Meter->read(Ran->Test);
        return Ran;
      },
      StopAfter);
}

/// Enters what was seen in the verdicts, and closes those that it settles.
void Screen::note(const Observations &Seen, ArrayRef<TestId> Group,
                  bool WasFailing) {
  for (const auto &[Member, Saw] : Seen) {
    Verdict &Out = VerdictOf(Member);
    if (WasFailing && Group.front() == Aim.Failing.front())
      Out.Visits = Saw.Visits;
    if (Saw.Result == Observation::Passed) {
      Out.Disturbs |= !WasFailing && Saw.Acts;
      if (WasFailing)
        llvm::append_range(Out.Mends, Group);
      continue;
    }
    if (Saw.Still.Digest)
      Out.Still = Saw.Still;
    if (!WasFailing)
      Out.Breaks.push_back(Saw.Culprit.value_or(Group.front()));
    if (!Aim.EveryTest)
      Out.Result = Saw.Result == Observation::OverBudget ? Verdict::Undecided
                                                         : Verdict::Fails;
  }
  llvm::erase_if(Open, [&](size_t Member) {
    return VerdictOf(Member).Result != Verdict::Untried;
  });
}

/// A sum, since the order of the groups depends on measured times.
void Screen::fingerprint(const Observations &Seen, ArrayRef<TestId> Group) {
  for (const auto &[Member, Saw] : Seen) {
    Verdict &Out = VerdictOf(Member);
    Out.Decided += Saw.Decided;
    if (const uint64_t Family = Woven.Patches[Member].Family;
        Family && Saw.Trace)
      Out.Behaviour +=
          llvm::stable_hash_combine(Family, Group.front(), Saw.Trace);
  }
}

/// Cheapest first. Only a large difference counts, so that the order seldom
/// varies.
std::vector<std::vector<TestId>> Screen::groupsOf(ArrayRef<TestId> Ids) const {
  std::vector<std::vector<TestId>> Groups;
  if (Aim.EveryTest)
    for (TestId Id : Ids)
      Groups.push_back({Id});
  else if (!Ids.empty())
    Groups = Bed.Tests.groups(Ids);
  std::ranges::stable_sort(Groups, {}, [&](const std::vector<TestId> &Group) {
    return llvm::Log2_64(Bed.baselineCost(Group) / 50ms + 1) / 2;
  });
  return Groups;
}

Expected<std::vector<size_t>> Screen::mendFailing() && {
  if (Aim.Failing.empty())
    return Open;
  auto Groups = groupsOf(ArrayRef(Aim.Failing).drop_front());
  Groups.insert(Groups.begin(), {Aim.Failing.front()});
  for (const std::vector<TestId> &Group : Groups) {
    const Observations Seen = TRY(run(Group, /*WasFailing=*/true));
    fingerprint(Seen, Group);
    note(Seen, Group, /*WasFailing=*/true);
    llvm::erase_if(Open, [&](size_t Member) { return !Seen.contains(Member); });
  }
  return Open;
}

/// A group is slow next to one case, so a case that catches one patch is tried
/// on the others before the group runs again.
Error Screen::runPassingGroup(const std::vector<TestId> &Group,
                              Killers &Record) {
  constexpr size_t WorthADetour = 4;
  std::vector<size_t> Through;
  std::set<TestId> Tried;
  while (!Open.empty() && !Until.expired()) {
    std::optional<TestId> Killer;
    const Observations Seen =
        TRY(run(Group, /*WasFailing=*/false, [&](const Observation &Saw) {
          if (Saw.Result == Observation::Passed)
            return false;
          const TestId Culprit = Saw.Culprit.value_or(Group.front());
          Record.record(Culprit);
          if (Group.size() > 1 && Open.size() >= WorthADetour &&
              Tried.insert(Culprit).second)
            Killer = Culprit;
          return Killer.has_value();
        }));
    fingerprint(Seen, Group);
    note(Seen, Group, /*WasFailing=*/false);
    llvm::copy_if(Open, std::back_inserter(Through),
                  [&](size_t Member) { return Seen.contains(Member); });
    llvm::erase_if(Open, [&](size_t Member) { return Seen.contains(Member); });
    if (!Killer)
      break;
    note(TRY(run({*Killer}, false)), *Killer, false);
  }
  Open = std::move(Through);
  return Error::success();
}

Error Screen::keepPassing(ArrayRef<TestId> Passing, Killers &Record) && {
  const auto Groups = groupsOf(Passing);
  if (!Aim.EveryTest && Groups.size() < Passing.size())
    for (TestId Killer : Record.best(Passing))
      note(TRY(run({Killer}, false)), Killer, false);
  for (const std::vector<TestId> &Group : Groups)
    TRY(runPassingGroup(Group, Record));
  for (size_t Member : Open)
    VerdictOf(Member).Result = resultOf(VerdictOf(Member), Aim);
  return Error::success();
}

} // namespace repair::woven
