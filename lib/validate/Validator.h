// Judging patches by the tests.
#pragma once

#include "core/Patch.h"
#include "core/Verdict.h"
#include "support/Deadline.h"

namespace repair {

/// What a patch has to do.
struct Goal {
  /// The tests that fail now. A patch that does not mend the first fails
  /// without running the rest, unless `EveryTest` is set.
  std::vector<TestId> Failing;
  /// The tests that have to go on passing.
  std::vector<TestId> Passing;
  /// Run every test, so that a verdict's lists are whole.
  bool EveryTest = false;
  /// Give each test its full time, so that no verdict is `Undecided`.
  bool Patient = false;
  /// How many patches the fast validator may give a build of their own.
  size_t MaxRebuilds = SIZE_MAX;
};

class Validator {
public:
  virtual ~Validator() = default;
  /// A verdict for each patch. The cost is mostly for each call, so give it
  /// many at once. An error is a fault of the machine, not of a patch.
  virtual Expected<std::vector<Verdict>>
  judge(ArrayRef<Patch> Patches, const Goal &Aim, const Deadline &Until) = 0;
};

} // namespace repair
