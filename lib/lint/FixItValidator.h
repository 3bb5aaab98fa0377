// Keeping only the fix-its that build and break no test.
#pragma once

#include "core/Report.h"
#include "support/Progress.h"
#include "validate/Validator.h"

namespace repair {

struct FixItTests {
  Validator &Judge;
  /// The tests that have to go on passing.
  std::vector<TestId> Passing;
  std::function<std::vector<std::string>(ArrayRef<TestId>)> NamesOf;
};

/// Marks each fix-it as validated, or takes it off its finding and notes why.
/// One build does for all unless one fails. The validated ones that clash with
/// none before them were tested together.
Error validateFixIts(std::vector<Fix> &Findings, const FixItTests &Tests,
                     const Deadline &Until, Progress &Status);

} // namespace repair
