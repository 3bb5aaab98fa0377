// Trying patches on the excerpt of a long failing test before the whole.
#pragma once

#include "validate/Sharing.h"
#include "validate/Tasks.h"
#include "validate/Validator.h"

namespace repair::woven {

/// For an excerpt that is a process: by the digest of what it printed, how the
/// whole test then fails. Nothing if that may be the right output.
using KnownOutputs = std::map<uint64_t, std::optional<Symptom>>;

/// For the builds of one call of the validator.
class Rehearsal {
public:
  Rehearsal(const Testbed &Bed, const Goal &Aim, const Excerpt &Part,
            KnownOutputs &Outputs, const Deadline &Until)
      : Bed(Bed), Test(Aim.Failing.front()), Scale(Aim.Budget), Part(Part),
        Outputs(Outputs), Until(Until) {}

  /// Gives a verdict to those that fail there, and to probes. The others stay
  /// `Untried`.
  Error run(ArrayRef<ScreenTask> Tasks);

private:
  using Observations = std::map<size_t, Observation>;

  Excerpt::Runs runsOf(const Weave &Woven, ArrayRef<unsigned> Sites) const;
  RunBudget budgetForTheRest(const Weave &Woven,
                             ArrayRef<unsigned> Sites) const;
  void settle(Entry &Each, const Observation &Saw) const;

  Expected<std::optional<RunPart>> findStart(const Weave &Woven, Station &At);
  Error runCases(const ScreenTask &Task, Desk &Own);

  Error runProcess(const ScreenTask &Task, Station &At);
  Error judgeOutputs(ArrayRef<ScreenTask> Tasks);

  const Testbed &Bed;
  const TestId Test;
  const unsigned Scale;
  const Excerpt &Part;
  KnownOutputs &Outputs;
  const Deadline &Until;

  std::mutex Lock;
  std::map<const Weave *, std::optional<RunPart>> Starts;
};

} // namespace repair::woven
