#include "validate/FastValidator.h"

#include "support/Parallel.h"
#include "validate/Loom.h"
#include "validate/PlainValidator.h"
#include "validate/Screen.h"

namespace repair {
namespace {

using namespace woven;

/// Splits entries into batches to build, each of neighbouring sites. The text
/// of a batch bounds the compiler's memory; below that, every core gets one.
std::vector<Entries> splitIntoBatches(Entries All, unsigned Jobs) {
  constexpr size_t MinBytes = 256U << 10, MaxBytes = 2U << 20,
                   BytesPerArm = 100;
  auto BytesOf = [](const Entry *Each) {
    size_t Bytes = 0;
    for (const Arm &Made : Each->Placed.Arms)
      Bytes += BytesPerArm + (Made.Hole ? Made.Hole->size() : Made.Text.size());
    return Bytes;
  };
  size_t Total = 0;
  for (const Entry *Each : All)
    Total += BytesOf(Each);
  const size_t Count =
      Jobs * llvm::divideCeil(std::max<size_t>(Total, 1), MaxBytes * Jobs);
  const size_t Limit = std::max(Total / Count, MinBytes);

  llvm::stable_sort(All, [](const Entry *A, const Entry *B) {
    return A->site() < B->site();
  });
  std::vector<Entries> Batches;
  std::set<Site> Sites;
  size_t Bytes = 0;
  for (Entry *Each : All) {
    const bool AtBoundary = !Sites.contains(Each->site());
    if (Batches.empty() || Bytes > (AtBoundary ? Limit : 2 * MaxBytes) ||
        Sites.size() > switches::MaxSites / 2) {
      Batches.emplace_back();
      Sites.clear();
      Bytes = 0;
    }
    Batches.back().push_back(Each);
    Bytes += BytesOf(Each);
    for (const Arm &Made : Each->Placed.Arms)
      Sites.insert(Made.Where);
  }
  return Batches;
}

/// Patches of one site in one build, for one worker to screen.
struct ScreenTask {
  const WovenBuild *From;
  std::vector<size_t> Members;
};

struct RankRange {
  size_t Begin = 0, End = SIZE_MAX;
};

/// A site with many families is cut up, so that it can keep several cores busy.
std::vector<ScreenTask> splitIntoTasks(const WovenBuild &From,
                                       RankRange Ranks) {
  constexpr size_t RunsPerTask = 200;
  std::vector<ScreenTask> Tasks;
  struct Filling {
    size_t Task, Runs = RunsPerTask;
  };
  std::map<Site, Filling> BySite;
  std::map<uint64_t, size_t> ByFamily;
  for (auto [Index, Each] : llvm::enumerate(From.Members)) {
    if (Each->Rank < Ranks.Begin || Each->Rank >= Ranks.End)
      continue;
    const uint64_t Family = From.Woven.Patches[Index].Family;
    if (!Family || !ByFamily.contains(Family)) {
      Filling &Current = BySite[Each->site()];
      if (Current.Runs >= RunsPerTask) {
        Current = {Tasks.size(), 0};
        Tasks.push_back({&From, {}});
      }
      Current.Runs += Family ? 5 : 1;
      ByFamily[Family] = Current.Task;
    }
    Tasks[ByFamily[Family]].Members.push_back(Index);
  }
  return Tasks;
}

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

    const auto Batches =
        splitIntoBatches(TRY(Weaver.place(All, Until)), Bed.Jobs);
    Entries Elsewhere;
    for (size_t First = 0; First < Batches.size(); First += Bed.Jobs)
      TRY(screenWave(ArrayRef(Batches).slice(First).take_front(Bed.Jobs), Aim,
                     Until, Elsewhere));
    const auto Builds =
        TRY(build(splitIntoBatches(Elsewhere, 1), Aim.Passing, Until));
    TRY(screen(Builds, {}, Until,
               [&](const ScreenTask &Task, Station &At) -> Error {
                 return screenOf(Task, At, Aim, Until)
                     .keepPassing(coveringTests(Task, Aim), Record);
               }));
    TRY(rebuild(All, Aim, Until));

    std::vector<Verdict> Verdicts;
    Verdicts.reserve(Table.size());
    for (Entry &Each : Table)
      Verdicts.push_back(std::move(Each.Out));
    return Verdicts;
  }

private:
  using ScreenStep = llvm::function_ref<Error(const ScreenTask &, Station &)>;

  Expected<std::vector<WovenBuild>> build(ArrayRef<Entries> Batches,
                                          ArrayRef<TestId> ForTests,
                                          const Deadline &Until) {
    std::vector<std::vector<WovenBuild>> Parts(Batches.size());
    TRY(parallelFor(
        Batches.size(), Bed.Jobs, [&](size_t Index, unsigned) -> Error {
          const unsigned Jobs = llvm::divideCeil(Bed.Jobs, Batches.size());
          Parts[Index] =
              TRY(Weaver.build(Batches[Index], ForTests, Jobs, Until));
          return Error::success();
        }));
    std::vector<WovenBuild> Builds;
    for (std::vector<WovenBuild> &Part : Parts)
      llvm::move(Part, std::back_inserter(Builds));
    return Builds;
  }

  /// Builds batches for the failing tests and screens them. Survivors that need
  /// another build for the passing tests go into `Elsewhere`.
  Error screenWave(ArrayRef<Entries> Batches, const Goal &Aim,
                   const Deadline &Until, Entries &Elsewhere) {
    const auto Builds = TRY(
        build(Batches, Aim.Failing.empty() ? Aim.Passing : Aim.Failing, Until));
    std::mutex Lock;
    const auto Step = [&](const ScreenTask &Task, Station &At) -> Error {
      const ScreenTask Survivors{
          Task.From, TRY(screenOf(Task, At, Aim, Until).mendFailing())};
      Bed.Status.advance(Task.Members.size());
      if (const auto Served = servedTests(Survivors, Aim))
        return screenOf(Survivors, At, Aim, Until).keepPassing(*Served, Record);
      std::scoped_lock Guard(Lock);
      for (size_t Member : Survivors.Members)
        Elsewhere.push_back(Task.From->Members[Member]);
      return Error::success();
    };
    // Survivors run longest, so a good one early saves much.
    constexpr size_t Leading = 128;
    TRY(screen(Builds, {0, Aim.WantedAfter ? Leading : 0}, Until, Step));
    RankRange Rest{Aim.WantedAfter ? Leading : 0};
    for (const WovenBuild &From : Builds)
      for (const Entry *Each : From.Members)
        if (Each->Out.Result == Verdict::Passes)
          Rest.End = std::min(Rest.End, Aim.WantedAfter(Each->Rank));
    TRY(screen(Builds, Rest, Until, Step));
    llvm::sort(Elsewhere);
    return Error::success();
  }

  Error screen(ArrayRef<WovenBuild> Builds, RankRange Ranks,
               const Deadline &Until, ScreenStep Step) {
    std::vector<ScreenTask> Tasks;
    for (const WovenBuild &Each : Builds)
      llvm::append_range(Tasks, splitIntoTasks(Each, Ranks));
    // In the caller's order, so that a deadline cuts off the least promising.
    std::ranges::stable_sort(Tasks, {}, [](const ScreenTask &Task) {
      return Task.From->Members[Task.Members.front()];
    });
    const Stopwatch Clock;
    std::vector<std::map<const WovenBuild *, std::unique_ptr<Station>>>
        Stations(Bed.Jobs);
    TRY(parallelFor(Tasks.size(), Bed.Jobs,
                    [&](size_t Index, unsigned Worker) -> Error {
                      if (Until.expired())
                        return Error::success();
                      const WovenBuild *From = Tasks[Index].From;
                      std::unique_ptr<Station> &At = Stations[Worker][From];
                      if (!At)
                        At = TRY(Station::open(Bed.Space, From->Built));
                      return Step(Tasks[Index], *At);
                    }));
    if (!Tasks.empty())
      Bed.Status.timed(
          format("screened {0} groups of candidates", Tasks.size()),
          Clock.elapsed());
    return Error::success();
  }

  Screen screenOf(const ScreenTask &Task, Station &At, const Goal &Aim,
                  const Deadline &Until) const {
    const WovenBuild &From = *Task.From;
    return {Bed,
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
    std::set<unsigned> Sites;
    for (size_t Member : Task.Members)
      for (Switch On : Task.From->Woven.Patches[Member].Switches)
        Sites.insert(On.Site);
    std::set<TestId> Reaching;
    for (unsigned Number : Sites) {
      const Site &Where = Task.From->Woven.Sites[Number];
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
};

} // namespace

std::unique_ptr<Validator> makeFastValidator(const Testbed &Bed, Parser &Syntax,
                                             const Coverage *Covered) {
  return std::make_unique<FastValidator>(Bed, Syntax, Covered);
}

} // namespace repair
