// Taking the switched patches of one site through the tests.
#pragma once

#include "localize/Localize.h"
#include "validate/Testbed.h"
#include "validate/Validator.h"
#include "validate/execute/TestEquivalence.h"
#include <mutex>

namespace repair::schemata {

/// Which passing tests have caught wrong patches. Safe on any thread.
class KillCounts {
public:
  void record(TestId Id);
  /// The few of `Among` that caught most. `Among` is sorted.
  std::vector<TestId> best(ArrayRef<TestId> Among) const;

private:
  mutable std::mutex Lock;
  std::map<TestId, unsigned> Kills;
};

/// Works on the verdicts of `Members`, which index the schema's patches.
class Screen {
public:
  /// `Covered` may be null.
  Screen(const Testbed &Env, const Coverage *Covered, const TestGoal &Goal,
         const Deadline &Until, SchemaSandbox &Sandboxed,
         const MutantSchema &Schema, std::vector<size_t> Members,
         std::function<Verdict &(size_t)> VerdictOf);

  /// Runs the failing tests. Those that have yet to meet the passing ones are
  /// returned, and stay `Untried`. The first test may have been run already.
  Expected<std::vector<size_t>>
  runFailingTests(std::optional<ObservationMap> OfFirst) &&;
  /// Runs passing tests, sorted, and settles the verdicts.
  Error runPassingTests(ArrayRef<TestId> Passing, KillCounts &Kills) &&;

private:
  using StopTest = llvm::function_ref<bool(const Observation &)>;

  Expected<ObservationMap> run(const std::vector<TestId> &Group,
                               bool WasFailing, StopTest StopAfter = {});
  bool cannotRun(TestId Id, const SchemaSite &Where) const;
  std::optional<StringRef> obstacleTo(ArrayRef<TestId> Group,
                                      const VariantRunner &Tests,
                                      const VariantResult &Control) const;
  void fallBackToPlainBuilds(StringRef Obstacle);
  bool isPastSlice(ArrayRef<TestId> Group) const;
  RunBudget budgetFor(ArrayRef<TestId> Group, bool WasFailing,
                      const VariantResult &Control) const;
  void note(const ObservationMap &Seen, ArrayRef<TestId> Group,
            bool WasFailing);
  void addBehaviour(const ObservationMap &Seen, ArrayRef<TestId> Group,
                    bool WasFailing);
  Error runPassingGroup(const std::vector<TestId> &Group, KillCounts &Kills);
  std::vector<std::vector<TestId>> groupsOf(ArrayRef<TestId> Ids) const;

  const Testbed &Env;
  const Coverage *Covered;
  const TestGoal &Goal;
  const Deadline &Until;
  SchemaSandbox &Sandboxed;
  const MutantSchema &Schema;
  /// Those whose verdict is still open.
  std::vector<size_t> Unsettled;
  std::function<Verdict &(size_t)> VerdictOf;
  std::vector<unsigned> Watched;
};

} // namespace repair::schemata
