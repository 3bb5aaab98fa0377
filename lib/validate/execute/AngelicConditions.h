// Angelic conditions: forcing a condition's outcomes to learn whether any
// condition in its place could make a test pass.
//
// If a test meets `if (a > b)` twice, any pure condition there gives one of
// four sequences of outcomes. If the test fails with all four, every such
// candidate fails, and none need run. If it passes with one, the condition is
// angelic, and its line is likelier to hold the fault.
#pragma once

#include "validate/schemata/SchemaBuilder.h"
#include <deque>

namespace repair::schemata {

/// What is known of the conditions that one failing test runs.
class AngelicConditions {
public:
  using Probes = std::deque<PendingPatch>;

  /// Takes out and fails the entries at a condition whose every outcome is
  /// known to fail. Adds probes for the conditions that are new.
  Error prepare(PendingPatches &Placed, const SourceFiles &Sources,
                Probes &NewProbes);
  /// Reads the probes' verdicts, and marks the entries at angelic conditions.
  void learn(const Probes &Finished, const PendingPatches &All);

private:
  struct Outcomes {
    bool Angelic = false, Hopeless = true, FromSlice = false;
  };

  std::map<SchemaSite, Outcomes> Known;
};

} // namespace repair::schemata
