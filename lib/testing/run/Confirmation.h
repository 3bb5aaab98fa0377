// The runs that decide whether a build passes.
#pragma once

#include "testing/run/Crosscheck.h"
#include <mutex>
#include <set>

namespace repair::suite {

/// Our own runs see more than a runner does, such as a case that never ran. A
/// failing test can pass by chance, so it is repeated. The project's own runner
/// has the last word. Safe on any thread.
class Confirmation {
public:
  using Results = std::map<CasePlace, TestResult>;

  Confirmation(const TestEntries &Entries, const BatchRunner &Runner)
      : Entries(Entries), Runner(Runner) {}

  Expected<Results> run(SandboxPool &Sandboxes,
                        const std::set<CasePlace> &Cases,
                        const Deadline &Until) const;

private:
  const TestCase &at(CasePlace Place) const {
    return Entries[Place.EntryIndex].Cases[Place.Index];
  }
  std::set<CasePlace> leftToRunner(std::set<CasePlace> Cases) const;
  Error repeatFixed(SandboxPool &Sandboxes, Results &Found,
                    const Deadline &Until) const;
  Error askRunners(SandboxPool &Sandboxes, Results &Found,
                   const Deadline &Until) const;

  const TestEntries &Entries;
  const BatchRunner &Runner;
  mutable std::mutex Lock;
  /// The failing cases that a build has failed to fix in these runs. Builds get
  /// here by passing, so those cases may well go by chance.
  mutable std::set<CasePlace> PossiblyFlaky;
};

/// Runs cases as `BatchRunner::runBatchesAsUser` does.
Expected<Confirmation::Results> runCases(const BatchRunner &Runner,
                                         SandboxPool &Sandboxes,
                                         const std::set<CasePlace> &Cases,
                                         const RunPlan &Plan);

} // namespace repair::suite
