// Taking the woven patches of one site through the tests.
#pragma once

#include "localize/Localize.h"
#include "validate/Testbed.h"
#include "validate/Validator.h"
#include "validate/execute/Sharing.h"
#include <mutex>

namespace repair::woven {

/// Which passing tests have caught wrong patches. Safe on any thread.
class Killers {
public:
  void record(TestId Id);
  /// The few of `Among` that caught most. `Among` is sorted.
  std::vector<TestId> best(ArrayRef<TestId> Among) const;

private:
  mutable std::mutex Lock;
  std::map<TestId, unsigned> Kills;
};

/// Works on the verdicts of `Members`, which index the weave's patches.
class Screen {
public:
  /// `Covered` may be null.
  Screen(const Testbed &Bed, const Coverage *Covered, const Goal &Aim,
         const Deadline &Until, Station &At, const Weave &Woven,
         std::vector<size_t> Members,
         std::function<Verdict &(size_t)> VerdictOf);

  /// Runs the failing tests. Those that have yet to meet the passing ones are
  /// returned, and stay `Untried`.
  Expected<std::vector<size_t>> mendFailing() &&;
  /// Runs passing tests, sorted, and settles the verdicts.
  Error keepPassing(ArrayRef<TestId> Passing, Killers &Record) &&;

private:
  using Observations = std::map<size_t, Observation>;
  using StopTest = llvm::function_ref<bool(const Observation &)>;

  Expected<Observations> run(const std::vector<TestId> &Group, bool WasFailing,
                             StopTest StopAfter = {});
  bool cannotRun(TestId Id, const Site &Where) const;
  std::optional<StringRef> obstacleTo(ArrayRef<TestId> Group,
                                      const Runner &Tests,
                                      const TrialResult &Control) const;
  void stepAside(StringRef Obstacle);
  RunBudget budgetFor(ArrayRef<TestId> Group, bool WasFailing,
                      const TrialResult &Control) const;
  void note(const Observations &Seen, ArrayRef<TestId> Group, bool WasFailing);
  void fingerprint(const Observations &Seen, ArrayRef<TestId> Group);
  Error runPassingGroup(const std::vector<TestId> &Group, Killers &Record);
  std::vector<std::vector<TestId>> groupsOf(ArrayRef<TestId> Ids) const;

  const Testbed &Bed;
  const Coverage *Covered;
  const Goal &Aim;
  const Deadline &Until;
  Station &At;
  const Weave &Woven;
  /// Those whose verdict is still open.
  std::vector<size_t> Open;
  std::function<Verdict &(size_t)> VerdictOf;
  std::vector<unsigned> Watched;
};

} // namespace repair::woven
