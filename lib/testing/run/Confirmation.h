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

  Confirmation(const Entries &All, const Runner &Run) : All(All), Run(Run) {}

  Expected<Results> run(Crew &Workers, const std::set<CasePlace> &Cases,
                        const Deadline &Until) const;

private:
  const Case &at(CasePlace Place) const {
    return All[Place.Of].Cases[Place.Index];
  }
  bool isLeftToRunner(CasePlace Place) const;
  Error repeatFixed(Crew &Workers, Results &Found, const Deadline &Until) const;
  Error askRunners(Crew &Workers, Results &Found, const Deadline &Until) const;

  const Entries &All;
  const Runner &Run;
  mutable std::mutex Lock;
  /// The failing cases that a build has failed to fix in these runs. Builds get
  /// here by passing, so those cases may well go by chance.
  mutable std::set<CasePlace> Doubted;
};

/// Runs cases as `Runner::sweepAsUser` does.
Expected<Confirmation::Results> runCases(const Runner &Run, Crew &Workers,
                                         const std::set<CasePlace> &Cases,
                                         const RunPlan &Plan);

} // namespace repair::suite
