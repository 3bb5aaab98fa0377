// Cutting a failing test's run into the segments that failed and those that
// passed.
//
// A program that prints "ok 1", "ok 2" and "not ok 3" has a single result, so
// by itself it gives every line the same spectrum. Cut at its output, it is two
// passing tests and a failing one. A fault may show only in a later segment, so
// the earlier ones keep a small share of the blame.
#pragma once

#include "diagnose/SanitizerStacks.h"
#include "localize/coverage/Observations.h"
#include "localize/signals/SourceOutline.h"

namespace repair {

/// One moment at which a test went wrong.
struct Failure {
  /// All that the test ran: 1 for what the failing segment did, and less for
  /// what only other segments did.
  std::map<CoverageFact, double> Involved;
  /// For each line of the failing segment, how many others ran after it.
  std::map<LineId, unsigned> Age;
  /// For each fact of the failing segment, how many of the test's checks held
  /// after it first showed.
  std::map<CoverageFact, unsigned> ChecksSince;
  /// From the inside out, where it crashed or was stopped.
  std::vector<LineId> Stack;
  /// The same for each stack of a sanitizer's report.
  std::vector<std::pair<MemoryEvent, std::vector<LineId>>> Reported;
  /// The test's line that failed; line 0 if that is not known.
  LineId Check;
  /// What it printed then, and the word in that which tells of a failure.
  std::string Message, Word;
  /// The output names `Check`; else it is the case's last line to run.
  bool NamesCheck = false;
  bool Throws = false;
  /// Later cases ran before its message was printed.
  bool IsReportedLate = false;
  /// The part of the log that leads up to it: its case, and the two before,
  /// which may be no more than its set-up.
  size_t Begin = 0, End = 0;
  /// Where in that the case's last statement to run code under test started.
  size_t LastStatement = 0;
  /// The run ends within that statement, though the case has more to do.
  bool EndsEarly = false;
  /// What the most similar of the run's passing segments did.
  CoverageFacts Nearest;

  /// What the failing segment did.
  CoverageFacts facts() const;
};

struct Timeline {
  /// At least one.
  std::vector<Failure> Failures;
  /// How many of the other segments showed each fact.
  std::map<CoverageFact, unsigned> Passed;
};

/// Jaccard's measure, from 0 to 1.
double similarity(const CoverageFacts &Left, const CoverageFacts &Right);

Timeline timelineOf(const FailingRun &Run, const SourceOutlines &Code);

} // namespace repair
