// Keeping tests apart that must not run at once, whichever build they run on.
#pragma once

#include "support/Deadline.h"
#include <condition_variable>
#include <mutex>
#include <set>
#include <string>

namespace repair::suite {

class TestLocks {
public:
  struct Claim {
    std::set<std::string> Names;
    /// Nothing else may run.
    bool Serial = false;
  };

  /// False if the deadline came first.
  bool acquire(const Claim &Wanted, const Deadline &Until);
  void release(const Claim &Had);

private:
  std::mutex Lock;
  std::condition_variable Freed;
  std::set<std::string> Held;
  unsigned Running = 0, WaitingAlone = 0;
  bool RunningAlone = false;
};

} // namespace repair::suite
