// Trying patches on a few cases of a program that cannot be told which to run.
#pragma once

#include "validate/slices/SliceFilter.h"

namespace repair::schemata {

class CaseSliceFilter final : public SliceFilter {
public:
  using SliceFilter::SliceFilter;

  Error run(ArrayRef<ScreenTask> Tasks) override;

private:
  bool endsAtFailure(const VariantResult &Ran) const;
  Expected<std::optional<RunPart>> findStart(const MutantSchema &Schema,
                                             SchemaSandbox &Sandboxed);
  Error runCases(const ScreenTask &Task, WorkerState &State);

  std::map<const MutantSchema *, std::optional<RunPart>> Starts;
};

} // namespace repair::schemata
