// Forcing conditions the other way, to see whether any condition could do.
#pragma once

#include "validate/schemata/Loom.h"
#include <deque>

namespace repair::woven {

/// What is known of the conditions that one failing test runs.
class Forcing {
public:
  using Probes = std::deque<Entry>;

  /// Takes out and fails the entries at a condition whose every outcome is
  /// known to fail. Adds probes for the conditions that are new.
  Error prepare(Entries &Placed, const SourceFiles &Sources, Probes &Made);
  /// Reads the probes' verdicts, and marks the entries at pivotal conditions.
  void learn(const Probes &Tried, const Entries &All);

private:
  struct Finding {
    bool Pivotal = false, Hopeless = true, Presumed = false;
  };

  std::map<Site, Finding> Known;
};

} // namespace repair::woven
