#include "validate/FastValidator.h"

#include "core/Counter.h"
#include "support/Parallel.h"
#include "support/SortUnique.h"
#include "validate/PlainValidator.h"
#include "validate/execute/AngelicConditions.h"
#include "validate/execute/Screen.h"
#include "validate/schemata/Batches.h"
#include "validate/schemata/EarlierBuilds.h"
#include "validate/slices/CaseSliceFilter.h"
#include "validate/slices/ProcessSliceFilter.h"

namespace repair {
namespace {

using namespace schemata;

Counter NumStaged("schema.staged");
Counter NumBuiltForPassing("schema.built-again-for-passing");
Counter NumReusedBuilds("schema.builds-reused");
Counter NumScreened("screen.candidates");
Counter NumOutranked("screen.outranked");
Counter NumRationed("screen.out-of-long-runs");
Counter NumUnwanted("screen.unwanted");
Counter NumHandedOver("screen.handed-over");
Counter NumUnreached("passing.not-covering");
Counter NumUnsampled("passing.left-to-confirmation");
Counter NumSeparateBuilds("plain.separate-builds");

/// For a patch that has passed its first runs, which its verdict then shows.
bool leaveIfUnwanted(PendingPatch &Pending, const TestGoal &Goal) {
  if (!Goal.IsUnwanted || Pending.isProbe() ||
      !Goal.IsUnwanted(*Pending.Change))
    return false;
  ++NumUnwanted;
  Pending.Validation = {.Fixed = ArrayRef(Goal.Failing).take_front()};
  return true;
}

void dropUnwanted(std::vector<ScreenTask> &Tasks, const TestGoal &Goal) {
  for (ScreenTask &Task : Tasks)
    llvm::erase_if(Task.Members, [&](size_t Member) {
      return leaveIfUnwanted(Task[Member], Goal);
    });
  llvm::erase_if(Tasks,
                 [](const ScreenTask &Task) { return Task.Members.empty(); });
}

/// Where the waves of candidates end. Survivors run longest, so a good one
/// early saves much, and most of all where a script has to judge.
std::vector<size_t> waveEnds(const Testbed &Env, const TestGoal &Goal) {
  if (!Goal.WantedAfter)
    return {SIZE_MAX};
  if (Goal.MaxLongRuns != SIZE_MAX)
    return {8, 32, 128, 512, 2048, SIZE_MAX};
  if (Env.Tests.tests()[Goal.Failing.front()].Direct)
    return {128, SIZE_MAX};
  return {8, 32, 128, SIZE_MAX};
}

/// Each candidate that has passed its first runs costs a long one. The first
/// part has a few of them, and each next one more.
std::vector<RankRange> splitByLongRuns(const PendingPatches &Placed,
                                       RankRange Ranks) {
  constexpr size_t Few = 4;
  std::vector<size_t> Open;
  for (const PendingPatch *Pending : Placed)
    if (Ranks.holds(*Pending) && Pending->Validation.Result == Verdict::Untried)
      Open.push_back(Pending->Rank);
  llvm::sort(Open);
  std::vector<RankRange> Parts;
  for (size_t Count = Few; Count < Open.size(); Count = 2 * Count + Few)
    Parts.push_back({std::exchange(Ranks.Begin, Open[Count]), Open[Count]});
  Parts.push_back(Ranks);
  return Parts;
}

/// The rank from which no verdict is needed, given those that have passed.
size_t wantedRanks(const PendingPatches &Judged, const TestGoal &Goal) {
  size_t Wanted = SIZE_MAX;
  for (const PendingPatch *Pending : Judged)
    if (Goal.WantedAfter && Pending->Validation.Result == Verdict::Passes)
      Wanted = std::min(Wanted, Goal.WantedAfter(Pending->Rank));
  return Wanted;
}

class FastValidator : public Validator {
public:
  FastValidator(const Testbed &Env, Parser &Syntax, const Coverage *Covered)
      : Env(Env), Covered(Covered), Builder(Env, Syntax, Covered),
        Refuting(Env.Before.Refuting.begin(), Env.Before.Refuting.end()) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &Until) override {
    if (Goal.Refutes)
      Refuting.insert(Goal.Passing.begin(), Goal.Passing.end());
    std::vector<PendingPatch> Table(Patches.size());
    PendingPatches All;
    for (auto [Pending, Change] : llvm::zip(Table, Patches)) {
      Pending.Change = &Change;
      Pending.Rank = All.size();
      All.push_back(&Pending);
    }

    PendingPatches Placed = TRY(Builder.place(All, Until));
    NumScreened += Placed.size();
    AngelicConditions::Probes Probes;
    if (Goal.MaySkipRuns)
      TRY(Conditions[Goal.Failing.front()].prepare(Placed, Env.Sources,
                                                   Probes));
    PendingPatches Elsewhere = TRY(screenInStages(Placed, Goal, Until));
    while (mustBuildAnotherWay()) {
      Builder.buildAnotherWay();
      Diverged = false;
      Earlier.clear();
      llvm::erase_if(Placed, std::mem_fn(&PendingPatch::isProbe));
      for (PendingPatch *Pending : Placed)
        Pending->Validation = {};
      Placed = TRY(Builder.place(Placed, Until));
      Elsewhere = TRY(screenInStages(Placed, Goal, Until));
    }
    TRY(runPassingTests(Elsewhere, All, Goal, Until));
    TRY(rebuild(All, Goal, Until));
    if (Goal.MaySkipRuns)
      Conditions[Goal.Failing.front()].learn(Probes, All);
    if (Until.expired() && !Goal.EveryTest)
      handOverUnfinished(All, Goal);

    std::vector<Verdict> Verdicts;
    Verdicts.reserve(Table.size());
    for (PendingPatch &Pending : Table)
      Verdicts.push_back(std::move(Pending.Validation));
    return Verdicts;
  }

private:
  bool mustBuildAnotherWay() const {
    return Diverged && Builder.hasAnotherWay();
  }

  /// Time has run out. Unless some patch got through every test, those that
  /// have fixed one and failed none are worth confirming.
  static void handOverUnfinished(const PendingPatches &All,
                                 const TestGoal &Goal) {
    if (llvm::any_of(All, [](const PendingPatch *Pending) {
          return Pending->Validation.Result == Verdict::Passes;
        }))
      return;
    for (PendingPatch *Pending : All)
      if (Verdict &Validation = Pending->Validation;
          Validation.Result == Verdict::Untried && !Validation.Fixed.empty()) {
        ++NumHandedOver;
        Validation.Result = resultOf(Validation, Goal);
      }
  }

  Expected<std::vector<SchemaBuild>> build(const PendingPatches &Members,
                                           ArrayRef<TestId> ForTests,
                                           unsigned Ways,
                                           const Deadline &Until) {
    if (auto Found = Earlier.find(Members, [&](const PendingPatches &Held) {
          return Builder.scopeOf(Held, ForTests);
        })) {
      NumReusedBuilds += Found->size();
      return std::move(*Found);
    }
    const auto Batches = splitIntoBatches(Members, Env.Space.project(), Ways);
    std::vector<std::vector<SchemaBuild>> Parts(Batches.size());
    TRY(parallelFor(
        Batches.size(), Env.Jobs, [&](size_t Index, unsigned) -> Error {
          Parts[Index] = TRY(Builder.build(Batches[Index], ForTests, Until));
          return Error::success();
        }));
    std::vector<SchemaBuild> Builds;
    for (std::vector<SchemaBuild> &Part : Parts)
      llvm::move(Part, std::back_inserter(Builds));
    Earlier.keep(Builds);
    return Builds;
  }

  Error runPassingTests(const PendingPatches &Survivors,
                        const PendingPatches &All, const TestGoal &Goal,
                        const Deadline &Until) {
    NumBuiltForPassing += Survivors.size();
    const auto Builds = TRY(build(Survivors, Goal.Passing, 1, Until));
    TaskRunner Workers(Env, Until);
    for (const RankRange Part : Goal.WantedAfter
                                    ? splitByLongRuns(Survivors, {})
                                    : std::vector<RankRange>(1))
      TRY(Workers.run(
          splitIntoTasks(Builds, Part.before(wantedRanks(All, Goal))),
          "screened", [&](const ScreenTask &Task, WorkerState &State) {
            return screenOf(Task, *State.Sandboxed, Goal, Until)
                .runPassingTests(coveringTests(Task, Goal), Kills);
          }));
    return Error::success();
  }

  /// Few patches fix the first test. Where the others would have many more
  /// units compiled, only those few are built for them.
  Expected<PendingPatches> screenInStages(PendingPatches Placed,
                                          const TestGoal &Goal,
                                          const Deadline &Until) {
    if (Goal.Failing.size() < 2 || Goal.EveryTest ||
        Builder.unitsNeeded(Placed, Goal.Failing) <=
            2 * Builder.unitsNeeded(Placed, Goal.Failing.front()))
      return screen(Placed, Goal, Until);
    ++NumStaged;
    TestGoal First = Goal, Rest = Goal;
    First.Failing.resize(1);
    First.Passing.clear();
    First.WantedAfter = nullptr;
    Rest.MaySkipRuns = false;
    TRY(screen(Placed, First, Until));
    llvm::erase_if(Placed, [](const PendingPatch *Pending) {
      return Pending->Validation.Result != Verdict::Passes;
    });
    for (PendingPatch *Pending : Placed)
      Pending->Validation = {};
    PendingPatches Elsewhere = TRY(screen(Placed, Rest, Until));
    for (PendingPatch *Pending : Placed)
      if (Pending->Validation.Result == Verdict::Untried &&
          Pending->Validation.Fixed.empty())
        Pending->Validation.Fixed = First.Failing;
    return Elsewhere;
  }

  std::unique_ptr<SliceFilter> sliceFilterFor(const TestGoal &Goal,
                                              const Deadline &Until) {
    const TestSlice *Slice = Goal.MaySkipRuns && Covered
                                 ? Covered->sliceOf(Goal.Failing.front())
                                 : nullptr;
    if (!Slice)
      return nullptr;
    if (Slice->IsOfCases)
      return std::make_unique<CaseSliceFilter>(Env, Goal, *Slice, Until);
    return std::make_unique<ProcessSliceFilter>(
        Env, Goal, *Slice, Scripts[Goal.Failing.front()], Until);
  }

  /// Builds for the failing tests and screens. Returns the survivors that need
  /// another build for the passing tests.
  Expected<PendingPatches> screen(const PendingPatches &Placed,
                                  const TestGoal &Goal, const Deadline &Until) {
    const auto Builds =
        TRY(build(Placed, Goal.Failing.empty() ? Goal.Passing : Goal.Failing,
                  Env.Jobs, Until));
    const std::unique_ptr<SliceFilter> Filter = sliceFilterFor(Goal, Until);

    std::mutex Lock;
    PendingPatches Elsewhere;
    const auto Step = [&](const ScreenTask &Task, WorkerState &State) -> Error {
      if (Filter && Filter->showsFailureIn(*Task.From))
        State.Sandboxed->AsAtFirst.insert({Goal.Failing.front()});
      const ScreenTask Survivors = TRY(
          runFailingTests(Task, *State.Sandboxed, Filter.get(), Goal, Until));
      if (Filter)
        Filter->countLongRuns(std::exchange(State.Sandboxed->LongRuns, 0));
      std::vector<TestId> Covering = coveringTests(Survivors, Goal);
      if (isTooCostlyToServe(Survivors, Covering, Goal))
        NumUnsampled += std::erase_if(
            Covering, [&](TestId Id) { return !serves(*Task.From, Id, Goal); });
      if (serves(*Task.From, Covering, Goal))
        return screenOf(Survivors, *State.Sandboxed, Goal, Until)
            .runPassingTests(Covering, Kills);
      std::scoped_lock Guard(Lock);
      for (size_t Member : Survivors.Members)
        Elsewhere.push_back(&Task[Member]);
      return Error::success();
    };
    TaskRunner Workers(Env, Until);
    size_t Begin = 0, Wanted = SIZE_MAX;
    for (const size_t End : waveEnds(Env, Goal)) {
      const RankRange Wave{std::exchange(Begin, End), std::min(End, Wanted)};
      if (Filter)
        TRY(Filter->run(splitIntoTasks(Builds, Wave)));
      for (const RankRange Part : Filter &&Goal.WantedAfter
                                      ? splitByLongRuns(Placed, Wave)
                                      : std::vector{Wave}) {
        std::vector<ScreenTask> Tasks =
            splitIntoTasks(Builds, Part.before(Wanted));
        if (Filter)
          dropUnwanted(Tasks, Goal);
        TRY(Workers.run(Tasks, "screened", Step));
        Wanted = wantedRanks(Placed, Goal);
        if (Filter && !Filter->hasLongRunsLeft())
          break;
      }
      if (mustBuildAnotherWay())
        break;
      if (Filter && !Filter->hasLongRunsLeft()) {
        ++NumRationed;
        break;
      }
    }
    NumOutranked += llvm::count_if(Placed, [&](const PendingPatch *Pending) {
      return Pending->Rank >= Wanted &&
             Pending->Validation.Result == Verdict::Untried;
    });
    llvm::sort(Elsewhere);
    return Elsewhere;
  }

  /// Returns those that go on to the passing tests, which no probe does.
  Expected<ScreenTask> runFailingTests(const ScreenTask &Task,
                                       SchemaSandbox &Sandboxed,
                                       SliceFilter *Filter,
                                       const TestGoal &Goal,
                                       const Deadline &Until) const {
    std::optional<ObservationMap> OfFirst;
    if (Filter)
      OfFirst = TRY(Filter->runWholeTest(Task, Sandboxed));
    ScreenTask Survivors{Task.From};
    for (size_t Member : TRY(screenOf(Task, Sandboxed, Goal, Until)
                                 .runFailingTests(std::move(OfFirst))))
      if (Task[Member].isProbe())
        Task[Member].Validation.Result = Verdict::Partial;
      else if (!leaveIfUnwanted(Task[Member], Goal))
        Survivors.Members.push_back(Member);
    if (Sandboxed.LostFailure ||
        (Sandboxed.FailsOtherwise && Task.From->ByClang))
      Diverged = true;
    if (Sandboxed.MetThreads && !ToldOfThreads.test_and_set())
      Env.Status.note("a test has threads, so it is started anew for each "
                      "candidate, which is slower");
    Env.Status.advance(llvm::count_if(
        Task.Members, [&](size_t Member) { return !Task[Member].isProbe(); }));
    return Survivors;
  }

  Screen screenOf(const ScreenTask &Task, SchemaSandbox &Sandboxed,
                  const TestGoal &Goal, const Deadline &Until) const {
    const SchemaBuild &From = *Task.From;
    return {Env,
            Covered,
            Goal,
            Until,
            Sandboxed,
            From.Schema,
            Task.Members,
            [&From](size_t Member) -> Verdict & {
              return From.Members[Member]->Validation;
            }};
  }

  /// The passing tests that may reach the task's patches, sorted.
  std::vector<TestId> coveringTests(const ScreenTask &Task,
                                    const TestGoal &Goal) const {
    std::set<TestId> Reaching;
    for (unsigned Number : Task.From->Schema.sitesOf(Task.Members)) {
      const SchemaSite &Where = Task.From->Schema.site(Number);
      const std::vector<TestId> Here =
          (Covered ? Covered->testsAt(Where.File, Where.Line) : std::nullopt)
              .value_or(Goal.Passing);
      Reaching.insert(Here.begin(), Here.end());
    }
    std::vector<TestId> Covering;
    llvm::copy_if(Goal.Passing, std::back_inserter(Covering),
                  [&](TestId Id) { return Reaching.contains(Id); });
    llvm::sort(Covering);
    if (!Task.Members.empty())
      NumUnreached += Goal.Passing.size() - Covering.size();
    return Goal.EveryTest || Task.Members.empty() ? Covering
                                                  : sampleOf(Covering, Goal);
  }

  /// Each survivor would pay for a long suite, which only the best has to pass.
  /// So the others meet the tests that have refuted a fix, and those that stand
  /// nearest to the failing one.
  std::vector<TestId> sampleOf(std::vector<TestId> Tests,
                               const TestGoal &Goal) const {
    Seconds Left{5};
    if (Goal.Failing.empty() || Env.baselineCost(Tests) <= Left)
      return Tests;
    std::vector<TestId> Sample;
    std::ranges::set_intersection(Tests, Refuting, std::back_inserter(Sample));
    std::ranges::stable_sort(Tests, {}, [&](TestId Id) {
      return std::abs(int64_t{Id} - Goal.Failing.front());
    });
    for (TestId Id : Tests)
      if (const Seconds Cost = Env.baselineCost(Id); Cost <= Left) {
        Left -= Cost;
        Sample.push_back(Id);
      }
    sortUnique(Sample);
    NumUnsampled += Tests.size() - Sample.size();
    return Sample;
  }

  /// Whether a build that was made for the failing tests can run these too.
  bool serves(const SchemaBuild &From, ArrayRef<TestId> Tests,
              const TestGoal &Goal) const {
    if (From.Scope.ServesAllTests || Goal.Failing.empty() || Tests.empty())
      return true;
    return !Goal.EveryTest && From.Scope.hasPrograms(Env.programsOf(Tests));
  }

  /// A header in a dozen test programs would be compiled into each for the
  /// survivors, and then again to confirm the best.
  bool isTooCostlyToServe(const ScreenTask &Task, ArrayRef<TestId> Tests,
                          const TestGoal &Goal) const {
    constexpr size_t MostUnits = 4;
    if (Goal.EveryTest || Task.Members.empty() ||
        serves(*Task.From, Tests, Goal))
      return false;
    return Builder.unitsNeeded({&Task[Task.Members.front()]}, Tests) >
           MostUnits;
  }

  /// Gives the first of those that could not be schema builds of their own.
  Error rebuild(PendingPatches All, const TestGoal &Goal,
                const Deadline &Until) const {
    llvm::erase_if(All, [](const PendingPatch *Pending) {
      return Pending->Validation.Result != Verdict::NeedsBuild;
    });
    All.resize(std::min(All.size(), Goal.MaxRebuilds));
    NumSeparateBuilds += All.size();
    std::vector<Patch> Patches;
    for (const PendingPatch *Pending : All)
      Patches.push_back(*Pending->Change);
    std::vector<Verdict> Verdicts =
        TRY(makePlainValidator(Env)->judge(Patches, Goal, Until));
    for (auto [Pending, Validation] : llvm::zip(All, Verdicts))
      Pending->Validation = std::move(Validation);
    return Error::success();
  }

  Testbed Env;
  const Coverage *Covered;
  SchemaBuilder Builder;
  EarlierBuilds Earlier;
  /// Unlike the kills, these do not depend on the order of the workers.
  std::set<TestId> Refuting;
  KillCounts Kills;
  mutable std::atomic_flag ToldOfThreads;
  /// A failing test did not do with all switches off what it did at first.
  mutable std::atomic<bool> Diverged = false;
  // By failing test.
  std::map<TestId, AngelicConditions> Conditions;
  std::map<TestId, ScriptVerdicts> Scripts;
};

} // namespace

std::unique_ptr<Validator> makeFastValidator(const Testbed &Env, Parser &Syntax,
                                             const Coverage *Covered) {
  return std::make_unique<FastValidator>(Env, Syntax, Covered);
}

} // namespace repair
