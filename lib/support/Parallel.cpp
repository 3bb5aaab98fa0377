#include "support/Parallel.h"

#include "llvm/Support/thread.h"
#include <atomic>
#include <mutex>

namespace repair {

Error parallelFor(size_t Count, unsigned Jobs,
                  llvm::function_ref<Error(size_t, unsigned)> Work) {
  std::atomic<size_t> Next = 0;
  std::mutex Lock;
  size_t FailedAt = Count;
  std::optional<Error> Failure;
  auto Drain = [&](unsigned Worker) {
    for (size_t Index = Next++; Index < Count; Index = Next++) {
      Error E = Work(Index, Worker);
      if (!E)
        continue;
      Next = Count;
      std::scoped_lock Guard(Lock);
      if (Index > FailedAt) {
        consumeError(std::move(E));
        continue;
      }
      if (Failure)
        consumeError(std::move(*Failure));
      Failure.emplace(std::move(E));
      FailedAt = Index;
    }
  };

  // Clang's parser recurses deeply.
  const std::optional<unsigned> StackBytes = 32U << 20;
  std::vector<llvm::thread> Threads;
  for (unsigned Worker = 1; Worker < std::min<size_t>(Jobs, Count); ++Worker)
    Threads.emplace_back(StackBytes, Drain, Worker);
  Drain(0);
  for (llvm::thread &Thread : Threads)
    Thread.join();
  return Failure ? std::move(*Failure) : Error::success();
}

} // namespace repair
