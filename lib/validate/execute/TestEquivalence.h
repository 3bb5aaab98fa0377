// Test-equivalence: one run gives the verdict of every variant that takes the
// same values in it.
//
// The variants of a *family* differ only in one pure expression. One of them is
// active, and the others are *shadows*: evaluated at each visit, and their
// values thrown away.
//
//   visit      x=1   x=5   x=9
//   x > 5       0     0     1    active
//   x > 6       0     0     1    equivalent: it shares the verdict
//   x >= 5      0     1          diverged: it needs another run
//   x > 4       0     1          diverged alike: it shadows `x >= 5` next
//
// Up to the first visit at which their values differ, the two programs are in
// the same state, by induction and because the expression has no side effect.
// If there is no such visit, they do the same to the end.
#pragma once

#include "validate/execute/VariantRunner.h"

namespace repair::schemata {

struct Observation {
  enum Kind { Passed, Failed, OverBudget };

  Kind Result = Failed;
  /// A test of the group that failed, if one can be told.
  std::optional<TestId> Culprit;
  /// A hash of the values that the patch's compared expression took.
  uint64_t Trace = 0;
  Symptom Remaining;
  Footprint Acts;
};

/// By the index of a patch.
using ObservationMap = std::map<size_t, Observation>;

using RunVariant =
    llvm::function_ref<Expected<VariantResult>(const VariantRun &)>;

/// Runs one patch of a family, and gives the others its observation if their
/// compared expressions took the same values throughout. Those that parted
/// together are tried together next.
///
/// `Members` index `Patches`. It ends early, leaving some unobserved, when a
/// run is cancelled or `StopAfter` holds for an observation.
Expected<ObservationMap>
runByEquivalence(ArrayRef<SchemaPatch> Patches, ArrayRef<size_t> Members,
                 const RunBudget &Budget, RunVariant Run,
                 llvm::function_ref<bool(const Observation &)> StopAfter = {});

} // namespace repair::schemata
