// Trying patches on the excerpt of a long failing test before the whole.
#pragma once

#include "validate/Validator.h"
#include "validate/execute/Sharing.h"
#include "validate/execute/Tasks.h"

namespace repair::woven {

/// For the builds of one call of the validator.
class Rehearsal {
public:
  Rehearsal(const Testbed &Bed, const Goal &Aim, const Excerpt &Part,
            const Deadline &Until)
      : Bed(Bed), Test(Aim.Failing.front()), Scale(Aim.Budget), Part(Part),
        Until(Until) {}
  virtual ~Rehearsal() = default;

  /// Gives a verdict to those that fail there, and to probes. The others stay
  /// `Untried`.
  virtual Error run(ArrayRef<ScreenTask> Tasks) = 0;

protected:
  using Observations = std::map<size_t, Observation>;

  /// Takes the step for each task that an excerpt can speak of.
  Error forEach(ArrayRef<ScreenTask> Tasks, StringRef Work,
                TaskStep Step) const;
  Excerpt::Runs runsOf(const Weave &Woven, ArrayRef<unsigned> Sites) const;
  RunBudget budgetForTheRest(const Weave &Woven,
                             ArrayRef<unsigned> Sites) const;
  void settle(Entry &Each, const Observation &Saw) const;

  const Testbed &Bed;
  const TestId Test;
  const unsigned Scale;
  const Excerpt &Part;
  const Deadline &Until;
};

} // namespace repair::woven
