// All that was seen of the tests, as plain values.
#pragma once

#include "localize/Localize.h"
#include "localize/values/ValueFlow.h"

namespace repair {

struct FailingRun {
  TestId Id = 0;
  std::string Name;
  /// Where the case is written; line 0 if that is not known.
  LineId Where;
  /// A framework has picked this one case.
  bool IsCase = false;
  /// Without instrumentation it ran into a limit of time, memory or output.
  bool Hangs = false;
  /// What it prints is the program's answer, and says nothing of the failure.
  bool PrintsAnswer = false;
  /// What the user is told of it: whether an exception fails it, and at which
  /// line of the tests. Line 0 if its output names none.
  bool Throws = false;
  LineId Check;
  /// The part of it that is traced, if not all is.
  std::optional<TracedProcess> Group;
  /// Where its trace is not of all, about what that would take, as
  /// `Trace::work`.
  uint64_t WholeWork = 0;
  Trace Ran;
  std::optional<TestSlice> Slice;
  /// What led to its first failure. Only the first few runs have it.
  std::optional<ValueFlow> Values;

  /// If not, the code under test may have run where it could not be traced.
  bool showsEditableCode(const FileTable &Files) const;
};

/// What the tests of one process ran, in no order.
struct CoveredCode {
  static CoveredCode of(const Trace &Ran, std::vector<TestId> Tests);

  std::vector<TestId> Tests;
  CoverageFacts Seen;
  /// For each fact, about how many of the tests or their processes showed it.
  std::vector<unsigned> Times;
  /// The units whose code it ran, sorted.
  std::vector<size_t> Units;
  bool Cut = false;
};

struct Observations {
  FileTable Files;
  /// The instrumented units, sorted.
  std::vector<size_t> Units;
  std::vector<FailingRun> Failing;
  std::vector<CoveredCode> Passing;
  /// The units that emitted the copies of each line that ran.
  std::map<LineId, std::vector<size_t>> Emitters;
};

/// Instruments the project and traces its tests, the failing ones first. At the
/// deadline, or where that cannot be done, it returns what it has.
Expected<Observations> observe(const LocalizeInput &In, const Deadline &Until,
                               Progress &Status);

} // namespace repair
