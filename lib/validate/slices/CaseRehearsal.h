// Trying patches on a few cases of a program that cannot be told which to run.
#pragma once

#include "validate/slices/Rehearsal.h"

namespace repair::woven {

class CaseRehearsal final : public Rehearsal {
public:
  using Rehearsal::Rehearsal;

  Error run(ArrayRef<ScreenTask> Tasks) override;

private:
  Expected<std::optional<RunPart>> findStart(const Weave &Woven, Station &At);
  Error runCases(const ScreenTask &Task, Desk &Own);

  std::mutex Lock;
  std::map<const Weave *, std::optional<RunPart>> Starts;
};

} // namespace repair::woven
