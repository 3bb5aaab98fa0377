// How long each stage of a benchmark may take.
#pragma once

#include "bench/BenchOptions.h"

namespace repair::bench {

/// They follow the `--time-limit` of the repair.
struct StageLimits {
  StageLimits(Seconds TimeLimit, const BenchOptions &Opts)
      : Run(TimeLimit + Overtime),
        Setup(Opts.SetupLimit > Seconds::zero() ? Opts.SetupLimit
                                                : 10 * TimeLimit + Overtime) {}

  static constexpr Seconds Overtime{60};
  /// For a repair, or one build and run of the tests.
  Seconds Run;
  /// For building from nothing, or judging many patches.
  Seconds Setup;
};

/// What `Work` gives when it gets a deadline `Limit` from now. If that comes
/// first, an error that names the stage.
template <class Body>
auto runStage(StringRef Name, Seconds Limit, const Deadline &Until, Body Work)
    -> decltype(Work(Until)) {
  const Deadline Bounded = Until.within(Limit);
  auto Result = Work(Bounded);
  if (!Bounded.expired() || Bounded.cancelled())
    return Result;
  consumeError(detail::takeError(Result));
  return fail("{0} was ended after {1:f0} s", Name, Limit.count());
}

} // namespace repair::bench
