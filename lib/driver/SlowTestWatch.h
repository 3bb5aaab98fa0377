// Telling a test that hangs from one that is only slow.
#pragma once

#include "driver/Session.h"
#include <future>

namespace repair {

/// The first run gives up on a test soon, so that the search can start. This
/// runs that test on, beside the search, for as long as the project allows it.
class SlowTestWatch {
public:
  SlowTestWatch(const RepairSession &Session, const Deadline &Until);
  ~SlowTestWatch() { Stop = true; }

  /// The run's deadline, which also comes when the test is seen to end.
  Deadline deadline() const;

  struct Result {
    /// The test was only slow, and took this long.
    std::optional<Seconds> Took;
    /// It was not given all its time: what to tell the user.
    std::string Doubt;
    /// It had so little of the time that the project gives it, that nothing
    /// says that it is at fault.
    bool TooEarly = false;
  };
  /// With `Wait`, until the test has had its time or the run's is over.
  Expected<Result> finish(bool Wait);

private:
  Expected<Result> watch();

  const RepairSession &Session;
  const Deadline Until;
  std::atomic<bool> Stop = false, Finished = false;
  std::future<Expected<Result>> Watching;
};

} // namespace repair
