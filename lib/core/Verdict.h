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
  int64_t Progress = 0;
  /// Runs that fail alike share this; 0 if it fails as it did.
  uint64_t Digest = 0;
};

/// What an edit did while the tests ran; all 0 if that was not watched.
struct Footprint {
  /// How often it was reached, and how often it then gave another value than
  /// the original, or ran a statement in whose effect the two may differ.
  uint64_t Visits = 0, Departures = 0;
  /// The departures within passing tests.
  uint64_t InPassing = 0;
  /// How often the condition that it edits or adds held, and did not.
  uint64_t Held = 0, Failed = 0;

  Footprint &operator+=(const Footprint &More) {
    Visits += More.Visits;
    Departures += More.Departures;
    InPassing += More.InPassing;
    Held += More.Held;
    Failed += More.Failed;
    return *this;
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
    /// It breaks a test, or does not fix what it must.
    Fails,
    /// It fixes some failing tests and breaks none.
    Partial,
    /// It fixes every failing test and breaks none.
    Passes,
  };

  Kind Result = Untried;
  /// As far as the validator looked: it stops once the result is settled,
  /// unless asked to run every test.
  std::vector<TestId> Fixed, Broken;
  /// The compiler's errors, where it does not build.
  std::string Diagnostics;
  /// Why it fails although the tests pass with it: "it ends 'parse' early".
  std::string Harm;
  /// Candidates that took the same values in every test share this; 0 if that
  /// is not known.
  uint64_t Behaviour = 0;
  /// Of the goal's first failing test, where that was run and not fixed.
  Symptom Remaining;

  /// The condition that it edits is angelic: forcing it can make that test
  /// pass.
  bool Angelic = false;
  /// It fails in a slice of that test, and was not run on the whole.
  bool FromSlice = false;
  Footprint Acts;

  /// It was judged by a build of its own.
  bool Rebuilt = false;
  /// It was judged in an earlier run, which confirms nothing.
  bool Cached = false;

  bool survives() const { return Result >= Partial; }
};

} // namespace repair
