// `--failed-from`: taking results from a JUnit report in place of a first run.
#pragma once

#include "testing/discovery/Registry.h"

namespace repair::suite {

/// Marks as `Assumed`, with their results, the cases that the report shows to
/// pass. All others are still to run.
Error assumeFromReport(StringRef Path, Entries &All);

} // namespace repair::suite
