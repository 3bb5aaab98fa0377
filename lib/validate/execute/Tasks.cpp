#include "validate/execute/Tasks.h"

#include "support/Parallel.h"

namespace repair::schemata {

/// A site with many families is cut up, so that it can keep several cores busy.
static void addTasks(const SchemaBuild &From, RankRange Ranks,
                     std::vector<ScreenTask> &Tasks) {
  constexpr size_t RunsPerTask = 200;
  struct Filling {
    size_t Task, Runs = RunsPerTask;
  };
  std::map<SchemaSite, Filling> BySite;
  std::map<uint64_t, size_t> ByFamily;
  for (auto [Index, Pending] : llvm::enumerate(From.Members)) {
    if (!Ranks.holds(*Pending) ||
        Pending->Validation.Result != Verdict::Untried)
      continue;
    const uint64_t Family = From.Schema.Patches[Index].Family;
    if (!Family || !ByFamily.contains(Family)) {
      Filling &Current = BySite[Pending->site()];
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

std::vector<ScreenTask> splitIntoTasks(ArrayRef<SchemaBuild> Builds,
                                       RankRange Ranks) {
  std::vector<ScreenTask> Tasks;
  for (const SchemaBuild &Built : Builds)
    addTasks(Built, Ranks, Tasks);
  std::ranges::stable_sort(Tasks, {}, [](const ScreenTask &Task) {
    return Task[Task.Members.front()].Rank;
  });
  return Tasks;
}

Error TaskRunner::run(ArrayRef<ScreenTask> Tasks, StringRef Work,
                      TaskStep Step) {
  const Stopwatch Clock;
  TRY(parallelFor(
      Tasks.size(), Env.Jobs, [&](size_t Index, unsigned Worker) -> Error {
        if (Until.expired())
          return Error::success();
        const SchemaBuild *From = Tasks[Index].From;
        WorkerState &State = Workers[Worker][From];
        if (!State.Sandboxed)
          State.Sandboxed = TRY(SchemaSandbox::open(Env.Space, From->Built));
        return Step(Tasks[Index], State);
      }));
  if (!Tasks.empty())
    Env.Status.timed(format("{0} {1} groups of candidates", Work, Tasks.size()),
                     Clock.elapsed());
  return Error::success();
}

} // namespace repair::schemata
