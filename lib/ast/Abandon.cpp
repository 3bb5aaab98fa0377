#include "ast/Abandon.h"

#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/thread.h"
#include <cstdlib>
#include <future>

namespace repair {

/// Destroying static objects would pull them from under an abandoned thread.
static void skipStaticDestructors() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    on_exit(
        [](int Status, void *) {
          llvm::outs().flush();
          std::fflush(nullptr);
          std::_Exit(Status);
        },
        nullptr);
  });
}

bool runOrAbandon(std::function<void(const std::atomic<bool> &)> Work,
                  const Deadline &Until) {
  if (Until.expired())
    return false;
  const auto Abandoned = std::make_shared<std::atomic<bool>>();
  std::packaged_task<void()> Task(
      [Work = std::move(Work), Abandoned] { Work(*Abandoned); });
  const std::future<void> Finished = Task.get_future();
  llvm::thread Worker(std::optional(DeepStackBytes), std::move(Task));
  while (Finished.wait_for(std::chrono::milliseconds(50)) !=
         std::future_status::ready)
    if (Until.expired()) {
      *Abandoned = true;
      skipStaticDestructors();
      Worker.detach();
      return false;
    }
  Worker.join();
  return true;
}

} // namespace repair
