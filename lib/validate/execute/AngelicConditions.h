// Angelic conditions: forcing a condition's outcomes to learn whether any
// condition in its place could make a test pass.
//
// If a test meets `if (a > b)` twice, any condition there gives one of four
// sequences of outcomes. Each is run as a *probe*. If the test passes with one,
// the condition is angelic, and its line is likelier to hold the fault.
#pragma once

#include "validate/schemata/SchemaBuilder.h"
#include <deque>

namespace repair::schemata {

/// What is known of the conditions that one failing test runs.
class AngelicConditions {
public:
  using Probes = std::deque<PendingPatch>;

  /// Adds probes to `Placed` for the conditions that are new.
  Error prepare(PendingPatches &Placed, const SourceFiles &Sources,
                Probes &NewProbes);
  /// Reads the probes' verdicts, and marks the patches at angelic conditions.
  void learn(const Probes &Finished, const PendingPatches &All);

private:
  /// For each condition whose probes have run, whether it is angelic.
  std::map<SchemaSite, bool> Known;
};

} // namespace repair::schemata
