// Cutting a failing test's run into the stretches that failed and those that
// passed, so that one test program tells as much as many.
#pragma once

#include "localize/coverage/Observations.h"
#include "localize/signals/Outline.h"

namespace repair {

/// One moment at which a test went wrong.
struct Failure {
  /// All that the test ran: 1 for what the failing stretch did, and less for
  /// what only other stretches did.
  std::map<Fact, double> Involved;
  /// For each line of the failing stretch, how many others ran after it.
  std::map<Spot, unsigned> Age;
  /// From the inside out, where it crashed or was stopped.
  std::vector<Spot> Stack;
  /// The test's line that failed; line 0 if that is not known.
  Spot Check;
  /// What it printed then.
  std::string Message;
  /// The part of the log that leads up to it: its case, and the two before,
  /// which may be no more than its set-up.
  size_t Begin = 0, End = 0;
};

struct Timeline {
  /// At least one.
  std::vector<Failure> Failures;
  /// How many of the other stretches showed each fact.
  std::map<Fact, unsigned> Passed;
};

Timeline timelineOf(const FailingRun &Run, const Outlines &Code);

} // namespace repair
