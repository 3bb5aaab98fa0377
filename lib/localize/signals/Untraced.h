// What stands in for the trace of a test that left none.
#pragma once

#include "localize/signals/Timeline.h"

namespace repair {

/// A timeline in which the test ran every line of `Files`, and failed as its
/// output says.
Timeline assumedTimeline(const FailingRun &Run, StringRef Output,
                         ArrayRef<unsigned> Files, const SourceOutlines &Code);

} // namespace repair
