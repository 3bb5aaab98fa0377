#include "driver/SlowTestWatch.h"

#include <thread>

namespace repair {

SlowTestWatch::SlowTestWatch(const RepairSession &Session,
                             const Deadline &Until)
    : Session(Session), Until(Until) {
  if (Session.Before.Stalled.empty())
    return;
  Watching = std::async(std::launch::async, [this] {
    Expected<Result> Found = watch();
    // `deadline` has no other way to learn of a signal.
    if (Found && !Found->Took)
      while (!Finished && !Stop && !this->Until.expired())
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    Stop = true;
    return Found;
  });
}

Deadline SlowTestWatch::deadline() const {
  return Watching.valid() ? Deadline(Stop).within(Until.remaining()) : Until;
}

Expected<SlowTestWatch::Result> SlowTestWatch::watch() {
  // One is enough to show that the code can hang. The tests that follow it get
  // less patience, so it is also the likeliest to.
  const auto [Id, Timeout] = *Session.Before.Stalled.begin();
  const Seconds Due = Timeout > Seconds(0) ? Timeout : LongestSlowTest;
  const auto Box = TRY(Session.Space->sandbox(Session.Space->baseline()));
  const Stopwatch Clock;
  const TestResult Ran =
      TRY(Session.Tests->run(*Box, Id, Until, [&](Command &Cmd) {
        Cmd.Limit.Wall = Due;
        Cmd.Stalled = [&](Seconds, StringRef) { return Stop.load(); };
      }));
  if (Ran.Result <= Outcome::Crashed)
    return Result{.Took = Ran.Wall};
  const Seconds Waited =
      std::max(Clock.elapsed(), Session.Before.Results[Id].Wall);
  if (Waited >= Due ||
      (Ran.Result != Outcome::TimedOut && Ran.Result != Outcome::Cancelled))
    return Result{};
  return Result{
      .Doubt =
          format("'{0}' did not end within {1:f0} s, but {2}; raise "
                 "--time-limit, or give --test-timeout if it hangs",
                 Session.Tests->tests()[Id].Name, Waited.count(),
                 Timeout > Seconds(0)
                     ? format("the project allows it {0:f0} s", Timeout.count())
                     : "it may only be slow"),
      .TooEarly = Timeout > Seconds(0) && Waited < LongestSlowTest};
}

Expected<SlowTestWatch::Result> SlowTestWatch::finish(bool Wait) {
  if (!Watching.valid())
    return Result{};
  Finished = true;
  if (Wait)
    Session.Status.phase("waiting to see whether the test is only slow", 0);
  else
    Stop = true;
  return Watching.get();
}

} // namespace repair
