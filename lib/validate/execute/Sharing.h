// Trying many woven patches on one group of tests, in few runs.
#pragma once

#include "validate/execute/Runner.h"

namespace repair::woven {

struct Observation {
  enum Kind { Passed, Failed, OverBudget };

  Kind Result = Failed;
  /// A test of the group that failed, if one can be told.
  std::optional<TestId> Culprit;
  /// A hash of the values that the patch's hole took.
  uint64_t Trace = 0;
  Symptom Still;
  /// How often it reached its site.
  uint64_t Visits = 0;
  /// It may have done something that the original does not.
  bool Acts = false;
  ConditionTally Decided;
};

using RunTrial = llvm::function_ref<Expected<TrialResult>(const Trial &)>;

/// Runs one patch of a family, and gives the others its observation if their
/// holes took the same values throughout. Those that parted together are tried
/// together next.
///
/// `Members` index `Patches`. It ends early, leaving some unobserved, when a
/// run is cancelled or `StopAfter` holds for an observation.
Expected<std::map<size_t, Observation>>
observe(ArrayRef<WovenPatch> Patches, ArrayRef<size_t> Members,
        const RunBudget &Budget, RunTrial Run,
        llvm::function_ref<bool(const Observation &)> StopAfter = {});

} // namespace repair::woven
