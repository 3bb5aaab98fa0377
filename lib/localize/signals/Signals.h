// Spectrum-based fault localization, and the other evidence against each line,
// as plain numbers.
//
// Ochiai's measure is `failed / sqrt(all_failed * (failed + passed))`, where
// `failed` and `passed` count the tests that run a line. One that the only
// failing test and three passing ones run has 0.5.
#pragma once

#include "localize/signals/Timeline.h"

namespace repair {

/// Each is from 0 to 1.
struct Signals {
  /// Ochiai's measure for the line, and for the most telling way that a branch
  /// on it went.
  double Spectrum = 0, Branch = 0;
  /// The best of those two in the statements before, after and under it, and in
  /// its whole function.
  double Neighbour = 0, Function = 0;
  /// How shortly before the failure it last ran.
  double Recent = 0;
  /// No passing test does what it does, and few checks have held since the
  /// failing one first did.
  double Fresh = 0;
  /// It is on the stack of a crash, or in a function that is.
  double Stack = 0;
  /// The same for the stacks of a sanitizer's report.
  double Sanitizer = 0;
  /// Memory leaks, and it leaves a function that allocated that, or frees other
  /// memory.
  double Release = 0;
  /// It is in the loop that does not end.
  double Loop = 0;
  /// It feeds the failed check or the crash.
  double Flow = 0;
  /// It orders two numbers that are equal, on the way to the failure.
  double Boundary = 0;
  /// The most similar passing run comes here too, and goes another way.
  double Parts = 0;
  /// It and its function share rare words with the test and its message.
  double Names = 0;
  double Flagged = 0;

  /// The way of its branch that `Branch` is about.
  CoverageFact Way;

  /// What is written on it, and on how many lines.
  Construct::Kind Is = Construct::Statement;
  unsigned Lines = 1;
  /// An assertion that fails is seldom what is wrong.
  bool Asserts = false;
  /// No trace shows that a failing test runs it.
  bool Assumed = false;
  /// It did not run, and would have set a value that the failure depends on.
  bool IsSkipped = false;
};

struct FailingTimeline {
  const FailingRun *Run;
  Timeline Events;
  /// There is no trace, and the test is taken to run all that it links.
  bool Assumed = false;
};

struct SignalInput {
  const SourceOutlines &Code;
  std::vector<const FailingTimeline *> Failing;
  ArrayRef<CoveredCode> Passing;
  std::vector<LineId> Flagged;
};

/// For every editable line on which the failing tests run something.
std::map<LineId, Signals> gatherSignals(const SignalInput &In);

} // namespace repair
