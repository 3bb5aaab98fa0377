#include "app/DeliveryQueue.h"

#include "llvm/ADT/STLExtras.h"

namespace repair::app {

bool DeliveryQueue::push(Delivery Arrived) {
  constexpr size_t MostWaiting = 10000;
  const std::lock_guard Guard(Lock);
  if (llvm::any_of(Waiting, [&](const Delivery &Earlier) {
        return Earlier.RepositoryId == Arrived.RepositoryId &&
               Earlier.CheckSuite == Arrived.CheckSuite;
      }))
    return true;
  if (Waiting.size() == MostWaiting)
    return false;
  Waiting.push_back(std::move(Arrived));
  Changed.notify_one();
  return true;
}

std::optional<Delivery> DeliveryQueue::pop() {
  std::unique_lock Guard(Lock);
  for (; !Closed || !Waiting.empty(); Changed.wait(Guard))
    for (auto Oldest = Waiting.begin(); Oldest != Waiting.end(); ++Oldest)
      if (BusyCommits.emplace(Oldest->RepositoryId, Oldest->Head).second) {
        Delivery Taken = std::move(*Oldest);
        Waiting.erase(Oldest);
        return Taken;
      }
  return std::nullopt;
}

void DeliveryQueue::finish(const Delivery &Done) {
  const std::lock_guard Guard(Lock);
  BusyCommits.erase({Done.RepositoryId, Done.Head});
  Changed.notify_all();
}

void DeliveryQueue::close() {
  const std::lock_guard Guard(Lock);
  Closed = true;
  Changed.notify_all();
}

bool DeliveryQueue::idle() const {
  const std::lock_guard Guard(Lock);
  return Waiting.empty() && BusyCommits.empty();
}

} // namespace repair::app
