// The JSON report. It is a stored format: later versions only add fields, and
// read all that earlier ones wrote.
#pragma once

#include "core/Report.h"

namespace repair {

struct StoredReport {
  Report Summary;
  /// Where the project was when the report was written; see `findRoot`.
  std::string Root;
  /// The root as seen from the top of its git work tree; "" if they are one.
  std::string RootInRepository;
  /// `hashOf` each file that a fix, a test update or the revert touches, as it
  /// was tested.
  std::map<std::string, std::string> Hashes;
  /// The same for the files that the failures and the diagnosis point into.
  std::map<std::string, std::string> DiagnosedHashes;
  /// Each fix as a unified diff. In a report that another tool wrote, a fix may
  /// have only this and no edits.
  std::vector<std::string> Diffs;
  /// The same for each test update, and for the diagnosis's revert.
  std::vector<std::string> UpdateDiffs;
  std::string RevertDiff;
  /// Why the run could not be made, if its status is an error.
  std::string ErrorText;
};

inline constexpr int ReportVersion = 1;

/// The counts under "stats", by key.
inline constexpr std::pair<StringRef, size_t Stats::*> StatsKeys[] = {
    {"candidates", &Stats::Candidates}, {"did_not_build", &Stats::DidNotBuild},
    {"undecided", &Stats::Undecided},   {"partial", &Stats::Partial},
    {"passed", &Stats::Passed},         {"untried", &Stats::Untried},
    {"rebuilt", &Stats::Rebuilt},       {"lines", &Stats::Lines},
    {"behaviours", &Stats::Behaviours}};

/// Valid UTF-8, from which the exact bytes of each edit can be read back.
Expected<std::string> reportJson(const Report &Result,
                                 const SourceFiles &Sources);

/// The report of a run that an error ended before it had a result. `Root` is
/// the project's, or "" if the run did not get as far as that.
std::string errorReportJson(Report Result, StringRef ErrorText,
                            StringRef Root = "");

/// Whether a report's path is neither absolute nor has a `..` part.
bool staysUnderRoot(StringRef File);

/// Refuses an edit to any other path.
Expected<StoredReport> readReport(StringRef Path);
/// The same, from text. Errors call it `Name`.
Expected<StoredReport> parseReport(StringRef Text, StringRef Name);

/// Where the project is now: the nearest folder that holds the report's files
/// at or above `Directory`, else above the report, else the recorded root.
std::string findRoot(const StoredReport &Stored, StringRef ReportPath,
                     StringRef Directory);

/// Fails, naming it, if a file that the patch touches is not the one tested.
Error checkFresh(const StoredReport &Stored, const Patch &Change,
                 const SourceFiles &Sources, StringRef What = "the fix");

} // namespace repair
