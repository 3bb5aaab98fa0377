// Kahn's topological sort, run in parallel: each step counts the steps that it
// waits for, and is ready at zero. With a -> c and b -> c, a and b run side by
// side. If b fails, c's count stays at one, so c is among the steps left over.
#include "project/backends/StepGraph.h"

#include "support/Parallel.h"
#include <condition_variable>
#include <mutex>
#include <set>

namespace repair {

Expected<std::vector<size_t>>
runSteps(const StepGraph &Steps, unsigned Jobs,
         llvm::function_ref<Expected<bool>(size_t)> Run) {
  std::map<size_t, size_t> Waiting;
  std::map<size_t, std::vector<size_t>> Followers;
  std::set<size_t> Ready;
  for (const auto &[Index, Earlier] : Steps) {
    for (const size_t Other : Earlier)
      if (Steps.contains(Other)) {
        ++Waiting[Index];
        Followers[Other].push_back(Index);
      }
    if (Waiting[Index] == 0)
      Ready.insert(Index);
  }

  std::mutex Lock;
  std::condition_variable Changed;
  unsigned Running = 0;
  bool Stopped = false;
  auto Work = [&](size_t, unsigned) -> Error {
    std::unique_lock Guard(Lock);
    while (true) {
      Changed.wait(Guard, [&] { return !Ready.empty() || Running == 0; });
      if (Ready.empty() || Stopped)
        return Error::success();
      const size_t Index = Ready.extract(Ready.begin()).value();
      ++Running;
      Guard.unlock();
      Expected<bool> Succeeded = Run(Index);
      Guard.lock();
      --Running;
      Changed.notify_all();
      if (!Succeeded) {
        Stopped = true;
        return Succeeded.takeError();
      }
      if (!*Succeeded)
        continue;
      Waiting.erase(Index);
      for (const size_t Follower : Followers[Index])
        if (--Waiting[Follower] == 0)
          Ready.insert(Follower);
    }
  };
  Jobs = std::max<size_t>(1, std::min<size_t>(Jobs, Steps.size()));
  TRY(parallelFor(Jobs, Jobs, Work));
  std::vector<size_t> Left;
  for (const auto &[Index, Count] : Waiting)
    Left.push_back(Index);
  return Left;
}

} // namespace repair
