// The part of a test's output that is the same in every run.
#pragma once

#include "support/Error.h"

namespace repair {

/// Leaves out durations, addresses, dumps of memory, seeds and process ids, and
/// the markup of a case's XML report, whose attributes hold times and paths.
/// What stands in double quotes is the test's own data, and stays.
std::string steadyOutput(StringRef Output);

} // namespace repair
