// What the tests say of a patch.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace repair {

/// A test's index in its suite.
using TestId = unsigned;

/// How a failing test still fails, against how it fails with no patch.
struct Symptom {
  /// Above 0 if it gets further. Only the order of these values has a meaning.
  int64_t Headway = 0;
  /// Runs that fail alike share this; 0 if it fails as it did.
  uint64_t Digest = 0;
};

/// How the condition that a patch writes came out.
struct ConditionTally {
  uint64_t Count = 0;
  bool Held = false, Failed = false;

  ConditionTally &operator+=(const ConditionTally &More) {
    return *this = {Count + More.Count, Held || More.Held,
                    Failed || More.Failed};
  }
};

struct Verdict {
  enum Kind {
    /// Time ran out before it was tried.
    Untried,
    /// It cannot be judged without a build of its own, and none was allowed.
    NeedsBuild,
    DoesNotBuild,
    /// It ran past its budget, and may yet pass with a larger one.
    Undecided,
    /// It breaks a test, or does not mend what it must.
    Fails,
    /// It mends some failing tests and breaks none.
    Partial,
    /// It mends every failing test and breaks none.
    Passes,
  };

  Kind Result = Untried;
  /// As far as the validator looked: it stops once the result is settled,
  /// unless asked to run every test.
  std::vector<TestId> Mends, Breaks;
  /// The compiler's complaint, where it does not build.
  std::string Diagnostics;
  /// Why it fails although the tests pass with it: "it ends 'parse' early".
  std::string Harm;
  /// Candidates that took the same values in every test share this; 0 if that
  /// is not known.
  uint64_t Behaviour = 0;
  /// Of the goal's first failing test, where that was run and not mended.
  Symptom Still;

  /// How often that test reached its site.
  uint64_t Visits = 0;
  /// Forcing the condition that it edits the other way can mend that test.
  bool Pivotal = false;
  /// It fails in an excerpt of that test, and was not run on the whole.
  bool Presumed = false;
  /// In some passing test it does not do just what the original does.
  bool Disturbs = false;
  /// Over the tests that were run. None if it writes no pure condition.
  ConditionTally Decided;

  /// It was judged by a build of its own.
  bool Rebuilt = false;
  /// It was judged in an earlier run, which confirms nothing.
  bool Recalled = false;

  bool survives() const { return Result >= Partial; }
};

} // namespace repair
