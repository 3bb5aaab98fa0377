#include "validate/execute/Tasks.h"

#include "support/Parallel.h"

namespace repair::woven {

/// A site with many families is cut up, so that it can keep several cores busy.
static void addTasks(const WovenBuild &From, RankRange Ranks,
                     std::vector<ScreenTask> &Tasks) {
  constexpr size_t RunsPerTask = 200;
  struct Filling {
    size_t Task, Runs = RunsPerTask;
  };
  std::map<Site, Filling> BySite;
  std::map<uint64_t, size_t> ByFamily;
  for (auto [Index, Each] : llvm::enumerate(From.Members)) {
    if (Each->Rank < Ranks.Begin || Each->Rank >= Ranks.End ||
        Each->Out.Result != Verdict::Untried)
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
}

std::vector<ScreenTask> splitIntoTasks(ArrayRef<WovenBuild> Builds,
                                       RankRange Ranks) {
  std::vector<ScreenTask> Tasks;
  for (const WovenBuild &Each : Builds)
    addTasks(Each, Ranks, Tasks);
  std::ranges::stable_sort(Tasks, {}, [](const ScreenTask &Task) {
    return Task[Task.Members.front()].Rank;
  });
  return Tasks;
}

Error runTasks(ArrayRef<ScreenTask> Tasks, StringRef Work, const Testbed &Bed,
               const Deadline &Until, TaskStep Step) {
  const Stopwatch Clock;
  std::vector<std::map<const WovenBuild *, Desk>> Desks(Bed.Jobs);
  TRY(parallelFor(Tasks.size(), Bed.Jobs,
                  [&](size_t Index, unsigned Worker) -> Error {
                    if (Until.expired())
                      return Error::success();
                    const WovenBuild *From = Tasks[Index].From;
                    Desk &Own = Desks[Worker][From];
                    if (!Own.At)
                      Own.At = TRY(Station::open(Bed.Space, From->Built));
                    return Step(Tasks[Index], Own);
                  }));
  if (!Tasks.empty())
    Bed.Status.timed(format("{0} {1} groups of candidates", Work, Tasks.size()),
                     Clock.elapsed());
  return Error::success();
}

} // namespace repair::woven
