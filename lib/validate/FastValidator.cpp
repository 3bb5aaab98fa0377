#include "validate/FastValidator.h"

#include "support/Parallel.h"
#include "validate/PlainValidator.h"
#include "validate/execute/Forcing.h"
#include "validate/execute/Screen.h"
#include "validate/schemata/Batches.h"
#include "validate/slices/CaseRehearsal.h"
#include "validate/slices/ProcessRehearsal.h"

namespace repair {
namespace {

using namespace woven;

class FastValidator : public Validator {
public:
  FastValidator(const Testbed &Bed, Parser &Syntax, const Coverage *Covered)
      : Bed(Bed), Covered(Covered), Weaver(Bed, Syntax, Covered) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches, const Goal &Aim,
                                       const Deadline &Until) override {
    std::vector<Entry> Table(Patches.size());
    Entries All;
    for (auto [Each, Change] : llvm::zip(Table, Patches)) {
      Each.Change = &Change;
      Each.Rank = All.size();
      All.push_back(&Each);
    }

    Entries Placed = TRY(Weaver.place(All, Until));
    Forcing::Probes Probes;
    if (Aim.Shortcuts)
      TRY(Forced[Aim.Failing.front()].prepare(Placed, Bed.Sources, Probes));
    const Entries Elsewhere = TRY(screenInStages(Placed, Aim, Until));
    const auto Builds = TRY(build(Elsewhere, Aim.Passing, 1, Until));
    TRY(runTasks(splitIntoTasks(Builds), "screened", Bed, Until,
                 [&](const ScreenTask &Task, Desk &Own) {
                   return screenOf(Task, *Own.At, Aim, Until)
                       .keepPassing(coveringTests(Task, Aim), Record);
                 }));
    TRY(rebuild(All, Aim, Until));
    if (Aim.Shortcuts)
      Forced[Aim.Failing.front()].learn(Probes, All);
    if (Until.expired() && !Aim.EveryTest)
      handOverUnfinished(All, Aim);

    std::vector<Verdict> Verdicts;
    Verdicts.reserve(Table.size());
    for (Entry &Each : Table)
      Verdicts.push_back(std::move(Each.Out));
    return Verdicts;
  }

private:
  /// Time has run out. Unless some patch got through every test, those that
  /// have mended one and failed none are worth confirming.
  static void handOverUnfinished(const Entries &All, const Goal &Aim) {
    if (llvm::any_of(All, [](const Entry *Tried) {
          return Tried->Out.Result == Verdict::Passes;
        }))
      return;
    for (Entry *Tried : All)
      if (Verdict &Out = Tried->Out;
          Out.Result == Verdict::Untried && !Out.Mends.empty())
        Out.Result = resultOf(Out, Aim);
  }

  Expected<std::vector<WovenBuild>> build(const Entries &Members,
                                          ArrayRef<TestId> ForTests,
                                          unsigned Ways,
                                          const Deadline &Until) {
    const auto Batches = splitIntoBatches(Members, Bed.Space.project(), Ways);
    std::vector<std::vector<WovenBuild>> Parts(Batches.size());
    TRY(parallelFor(
        Batches.size(), Bed.Jobs, [&](size_t Index, unsigned) -> Error {
          Parts[Index] = TRY(Weaver.build(Batches[Index], ForTests, Until));
          return Error::success();
        }));
    std::vector<WovenBuild> Builds;
    for (std::vector<WovenBuild> &Part : Parts)
      llvm::move(Part, std::back_inserter(Builds));
    return Builds;
  }

  /// Few patches mend the first test. Where the others would have many more
  /// units compiled, only those few are built for them.
  Expected<Entries> screenInStages(Entries Placed, const Goal &Aim,
                                   const Deadline &Until) {
    if (Aim.Failing.size() < 2 || Aim.EveryTest ||
        Weaver.unitsNeeded(Placed, Aim.Failing) <=
            2 * Weaver.unitsNeeded(Placed, Aim.Failing.front()))
      return screen(Placed, Aim, Until);
    Goal First = Aim, Rest = Aim;
    First.Failing.resize(1);
    First.Passing.clear();
    First.WantedAfter = nullptr;
    Rest.Shortcuts = false;
    TRY(screen(Placed, First, Until));
    llvm::erase_if(Placed, [](const Entry *Each) {
      return Each->Out.Result != Verdict::Passes;
    });
    for (Entry *Each : Placed)
      Each->Out = {};
    Entries Elsewhere = TRY(screen(Placed, Rest, Until));
    for (Entry *Each : Placed)
      if (Each->Out.Result == Verdict::Untried && Each->Out.Mends.empty())
        Each->Out.Mends = First.Failing;
    return Elsewhere;
  }

  std::unique_ptr<Rehearsal> rehearsalFor(const Goal &Aim,
                                          const Deadline &Until) {
    const Excerpt *Part = Aim.Shortcuts && Covered
                              ? Covered->excerptOf(Aim.Failing.front())
                              : nullptr;
    if (!Part)
      return nullptr;
    if (!Part->Process)
      return std::make_unique<CaseRehearsal>(Bed, Aim, *Part, Until);
    return std::make_unique<ProcessRehearsal>(
        Bed, Aim, *Part, Rulings[Aim.Failing.front()], Until);
  }

  /// Builds for the failing tests and screens. Returns the survivors that need
  /// another build for the passing tests.
  Expected<Entries> screen(const Entries &Placed, const Goal &Aim,
                           const Deadline &Until) {
    const auto Builds =
        TRY(build(Placed, Aim.Failing.empty() ? Aim.Passing : Aim.Failing,
                  Bed.Jobs, Until));
    const std::unique_ptr<Rehearsal> Ahead = rehearsalFor(Aim, Until);

    std::mutex Lock;
    Entries Elsewhere;
    const auto Step = [&](const ScreenTask &Task, Desk &Own) -> Error {
      const ScreenTask Survivors = TRY(mendFailing(Task, *Own.At, Aim, Until));
      if (const auto Served = servedTests(Survivors, Aim))
        return screenOf(Survivors, *Own.At, Aim, Until)
            .keepPassing(*Served, Record);
      std::scoped_lock Guard(Lock);
      for (size_t Member : Survivors.Members)
        Elsewhere.push_back(&Task[Member]);
      return Error::success();
    };
    // Survivors run longest, so a good one early saves much.
    size_t Begin = 0, Wanted = SIZE_MAX;
    for (const size_t End : {size_t{Aim.WantedAfter ? 128U : 0}, SIZE_MAX}) {
      const RankRange Ranks{std::exchange(Begin, End), std::min(End, Wanted)};
      if (Ahead)
        TRY(Ahead->run(splitIntoTasks(Builds, Ranks)));
      TRY(runTasks(splitIntoTasks(Builds, Ranks), "screened", Bed, Until,
                   Step));
      for (const Entry *Each : Placed)
        if (Aim.WantedAfter && Each->Out.Result == Verdict::Passes)
          Wanted = std::min(Wanted, Aim.WantedAfter(Each->Rank));
    }
    llvm::sort(Elsewhere);
    return Elsewhere;
  }

  /// Returns those that go on to the passing tests, which no probe does.
  Expected<ScreenTask> mendFailing(const ScreenTask &Task, Station &At,
                                   const Goal &Aim,
                                   const Deadline &Until) const {
    ScreenTask Survivors{Task.From};
    for (size_t Member : TRY(screenOf(Task, At, Aim, Until).mendFailing()))
      if (Task[Member].isProbe())
        Task[Member].Out.Result = Verdict::Partial;
      else
        Survivors.Members.push_back(Member);
    Bed.Status.advance(llvm::count_if(
        Task.Members, [&](size_t Member) { return !Task[Member].isProbe(); }));
    return Survivors;
  }

  Screen screenOf(const ScreenTask &Task, Station &At, const Goal &Aim,
                  const Deadline &Until) const {
    const WovenBuild &From = *Task.From;
    return {Bed,
            Covered,
            Aim,
            Until,
            At,
            From.Woven,
            Task.Members,
            [&From](size_t Member) -> Verdict & {
              return From.Members[Member]->Out;
            }};
  }

  /// The passing tests that may reach the task's patches, sorted.
  std::vector<TestId> coveringTests(const ScreenTask &Task,
                                    const Goal &Aim) const {
    std::set<TestId> Reaching;
    for (unsigned Number : Task.From->Woven.sitesOf(Task.Members)) {
      const Site &Where = Task.From->Woven.site(Number);
      const std::vector<TestId> Here =
          (Covered ? Covered->testsAt(Where.File, Where.Line) : std::nullopt)
              .value_or(Aim.Passing);
      Reaching.insert(Here.begin(), Here.end());
    }
    std::vector<TestId> Covering;
    llvm::copy_if(Aim.Passing, std::back_inserter(Covering),
                  [&](TestId Id) { return Reaching.contains(Id); });
    llvm::sort(Covering);
    return Covering;
  }

  /// The passing tests to run on the task's own build. Nothing if it lacks too
  /// many; for a few, a second build costs more than a survivor that its
  /// confirmation then overturns.
  std::optional<std::vector<TestId>> servedTests(const ScreenTask &Task,
                                                 const Goal &Aim) const {
    constexpr double MostLacking = 0.2;
    std::vector<TestId> Tests = coveringTests(Task, Aim);
    if (Task.From->ServesAllTests || Aim.Failing.empty() || Tests.empty())
      return Tests;
    const std::vector<size_t> &Built = Task.From->Programs;
    const size_t Covering = Tests.size();
    const size_t Lacking = std::erase_if(Tests, [&](TestId Id) {
      const std::vector<size_t> &Needed = Bed.Tests.tests()[Id].Programs;
      return !Built.empty() &&
             (Needed.empty() || !llvm::all_of(Needed, [&](size_t Each) {
                return llvm::is_contained(Built, Each);
              }));
    });
    if (Aim.EveryTest || Lacking > MostLacking * Covering)
      return std::nullopt;
    return Tests;
  }

  /// Gives the first of those that could not be woven builds of their own.
  Error rebuild(Entries All, const Goal &Aim, const Deadline &Until) const {
    llvm::erase_if(All, [](const Entry *Each) {
      return Each->Out.Result != Verdict::NeedsBuild;
    });
    All.resize(std::min(All.size(), Aim.MaxRebuilds));
    std::vector<Patch> Patches;
    for (const Entry *Each : All)
      Patches.push_back(*Each->Change);
    std::vector<Verdict> Verdicts =
        TRY(makePlainValidator(Bed)->judge(Patches, Aim, Until));
    for (auto [Each, Out] : llvm::zip(All, Verdicts))
      Each->Out = std::move(Out);
    return Error::success();
  }

  Testbed Bed;
  const Coverage *Covered;
  Loom Weaver;
  Killers Record;
  // By failing test.
  std::map<TestId, Forcing> Forced;
  std::map<TestId, ScriptRulings> Rulings;
};

} // namespace

std::unique_ptr<Validator> makeFastValidator(const Testbed &Bed, Parser &Syntax,
                                             const Coverage *Covered) {
  return std::make_unique<FastValidator>(Bed, Syntax, Covered);
}

} // namespace repair
