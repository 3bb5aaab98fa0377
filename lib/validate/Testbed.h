// What a validator builds and runs.
#pragma once

#include "testing/Suite.h"

namespace repair {

struct Testbed {
  Workspace &Space;
  const Suite &Tests;
  const Baseline &Before;
  const SourceFiles &Sources;
  Progress &Status;
  unsigned Jobs;

  /// The programs that the tests run, sorted; empty if that may be any.
  std::vector<size_t> programsOf(ArrayRef<TestId> Ids) const;
  /// The CPU time that the tests took at first, those that hung aside.
  Seconds baselineCost(ArrayRef<TestId> Ids) const;
};

} // namespace repair
