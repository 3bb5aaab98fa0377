// What speaks against each line, as plain numbers.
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
  /// It is on the stack of a crash, or in a function that is.
  double Stack = 0;
  /// It is in the loop that does not end.
  double Loop = 0;
  /// It feeds the failed check or the crash.
  double Flow = 0;
  /// It and its function share rare words with the test and its message.
  double Names = 0;
  double Changed = 0, Flagged = 0;

  /// What is written on it, and on how many lines.
  Construct::Kind Is = Construct::Statement;
  unsigned Lines = 1;
  /// An assertion that fails is seldom what is wrong.
  bool Asserts = false;
  /// No trace shows that a failing test runs it.
  bool Assumed = false;
};

struct FailingStory {
  const FailingRun *Run;
  Timeline Story;
  /// There is no trace, and the test is taken to run all that it links.
  bool Assumed = false;
};

struct SignalInput {
  const Outlines &Code;
  std::vector<const FailingStory *> Failing;
  ArrayRef<Footprint> Passing;
  /// How far each line is taken to be new.
  const std::map<Spot, double> &Changed;
  std::vector<Spot> Flagged;
};

/// For every editable line on which the failing tests run something.
std::map<Spot, Signals> gatherSignals(const SignalInput &In);

} // namespace repair
