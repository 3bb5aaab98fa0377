#include "testing/run/Locks.h"

namespace repair::suite {

bool TestLocks::acquire(const Claim &Wanted, const Deadline &Until) {
  // A serial test goes ahead of the others, or it would wait for ever.
  const auto IsFree = [&] {
    if (Wanted.Serial)
      return Running == 0;
    return !RunningAlone && WaitingAlone == 0 &&
           std::ranges::none_of(Wanted.Names, [&](const std::string &Name) {
             return Held.contains(Name);
           });
  };
  std::unique_lock Guard(Lock);
  WaitingAlone += Wanted.Serial;
  while (!IsFree() && !Until.expired())
    Freed.wait_for(Guard, std::chrono::milliseconds(100));
  WaitingAlone -= Wanted.Serial;
  if (Until.expired())
    return false;
  ++Running;
  RunningAlone = Wanted.Serial;
  Held.insert(Wanted.Names.begin(), Wanted.Names.end());
  return true;
}

void TestLocks::release(const Claim &Had) {
  const std::scoped_lock Guard(Lock);
  --Running;
  RunningAlone = false;
  for (const std::string &Name : Had.Names)
    Held.erase(Name);
  Freed.notify_all();
}

} // namespace repair::suite
