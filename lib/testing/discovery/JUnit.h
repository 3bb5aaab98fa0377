// `--failed-from`: taking results from a JUnit report in place of a first run.
#pragma once

#include "testing/discovery/Discovery.h"

namespace repair::suite {

/// Marks as `Assumed`, with their results, the cases that the report shows to
/// pass. All others are still to run.
Error assumeFromReport(StringRef Path, TestEntries &Entries);

} // namespace repair::suite
