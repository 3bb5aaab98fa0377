// From a process's status and output to the outcomes of tests.
#pragma once

#include "testing/TestEntry.h"

namespace repair::suite {

inline constexpr StringRef ByteOrderMark = "\xEF\xBB\xBF";

/// Without white space at the end of a line or of the text.
std::string withoutTrailingSpace(StringRef Text);

/// The result of an entry that ran whole, by the rules of CTest and Meson.
TestResult judgeWhole(const PassCriteria &Criteria, const ProcessResult &Proc);

/// What one process showed of the cases that it was to run.
struct CaseResults {
  /// By wanted case. Nothing for one that the process never came to.
  std::vector<std::optional<TestResult>> Cases;
  /// How the process failed, if no case that it reports accounts for that.
  std::optional<Outcome> Unexplained;
  /// How the first case failed that did, wanted or not.
  std::optional<Outcome> FirstFailure;
  /// How many cases it reports, and the time that it gives them.
  size_t Reported = 0;
  Seconds InCases{0};
};

/// Only a result that is no pass gets its output.
CaseResults readCases(const TestEntry &Entry, ArrayRef<unsigned> Wanted,
                      const ProcessResult &Proc);

/// One result for all of `Wanted`. Its culprit is an index into `Wanted`.
TestResult judgeCases(const TestEntry &Entry, ArrayRef<unsigned> Wanted,
                      const ProcessResult &Proc);

/// Both streams, with the middle of a long one left out.
std::string outputOf(StringRef Out, StringRef Err);

/// The words that a passing run of a home-made test can be held to, going by
/// this output of one, or "".
std::string closingWords(StringRef Out, bool Passed);

} // namespace repair::suite
