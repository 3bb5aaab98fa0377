// Trying patches on a few cases of a program that cannot be told which to run.
#pragma once

#include "core/Counter.h"
#include "validate/execute/FailureProgress.h"
#include "validate/slices/SliceFilter.h"

namespace repair::schemata {

class CaseSliceFilter final : public SliceFilter {
public:
  using SliceFilter::SliceFilter;

  Error run(ArrayRef<ScreenTask> Tasks) override;
  Expected<std::optional<ObservationMap>>
  runWholeTest(const ScreenTask &Task, SchemaSandbox &Sandboxed) override;

private:
  RunPart upToFailure() const;
  bool endsAtFailure(const VariantResult &Ran) const;
  Expected<std::optional<RunPart>> findStart(const MutantSchema &Schema,
                                             SchemaSandbox &Sandboxed);
  Error runCases(const ScreenTask &Task, WorkerState &State);
  Expected<ObservationMap> observe(const ScreenTask &Task, VariantRunner &Cases,
                                   const RunBudget &Budget, Seconds AfterHang,
                                   const FailureProgress &Progression,
                                   Counter &CutShort);

  std::map<const MutantSchema *, std::optional<RunPart>> Starts;
  /// Measured from how the slice fails with all switches off.
  std::map<const MutantSchema *, FailureProgress> Progressions;
};

} // namespace repair::schemata
