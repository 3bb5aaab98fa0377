// Evidence that a change means the behaviour that a test objects to.
#pragma once

#include "change/updates/Mismatches.h"

namespace repair::change {

struct IntentEvidence {
  enum Strength {
    None,
    /// The statement was rewritten anyway, so its value may have been spoilt on
    /// the way. That speaks for neither a slip nor intent.
    Slight,
    /// A slip can look the same, so a fix that keeps the change counts against
    /// it.
    Weak,
    /// Whatever makes the test pass takes back what was meant.
    Strong,
  };

  Strength Weight = None;
  /// For the reader: what was seen.
  std::string Reason;
  /// It is that the change has updated other tests.
  bool FromOtherTests = false;
};

/// The values that the culprit has replaced by others.
std::vector<Mismatch> replacedValues(const Blame &Known);

/// False if there is no evidence whatever the tests have seen.
bool mayShowIntent(const Blame &Known);

/// `Seen` is what one test expected, and what it got.
IntentEvidence evidenceOfIntent(const Lab &With, const Blame &Known,
                                ArrayRef<Mismatch> Seen);

} // namespace repair::change
