#include "validate/FastValidator.h"

#include "core/Counter.h"
#include "support/Parallel.h"
#include "validate/PlainValidator.h"
#include "validate/execute/AngelicConditions.h"
#include "validate/execute/PassingTests.h"
#include "validate/execute/Screen.h"
#include "validate/execute/Waves.h"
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

class FastValidator : public Validator {
public:
  FastValidator(const Testbed &Env, Parser &Syntax, const Coverage *Covered)
      : Env(Env), Covered(Covered), Builder(Env, Syntax, Covered),
        Passing(this->Env, Covered, Builder) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &Until) override {
    if (Goal.Refutes)
      Passing.addRefuting(Goal.Passing);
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
                .runPassingTests(Passing.reaching(Task, Goal), Kills);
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
      if (const auto Covering = Passing.inSameBuild(Survivors, Goal))
        return screenOf(Survivors, *State.Sandboxed, Goal, Until)
            .runPassingTests(*Covering, Kills);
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
      for (const RankRange Part : Filter &&mayEndEarly(Goal)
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
    if (Goal.Made && !Goal.Failing.empty()) {
      Goal.Made->LongRuns += Filter ? Filter->longRuns() : 0;
      Goal.Made->InSlice |= Filter != nullptr;
      Goal.Made->Restarts |=
          MetThreads.test() ||
          !(Filter || Env.Tests.tests()[Goal.Failing.front()].Direct);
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
    if (Sandboxed.MetThreads && !MetThreads.test_and_set())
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
  PassingTests Passing;
  KillCounts Kills;
  mutable std::atomic_flag MetThreads;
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
