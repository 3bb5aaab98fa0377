// Telling whether a patch that passes the tests does harm to get there.
#pragma once

#include "driver/AuditBuild.h"
#include "search/CandidateStore.h"

namespace repair {

/// Compares a survivor with the original on an `AuditBuild`. Only what the
/// original does not do counts against it. A failing test may stop short of a
/// fault that was there all along, so the `Base`, if given, speaks for it too.
class Auditor {
public:
  explicit Auditor(const RepairSession &Session, FileTexts Base = {})
      : Session(Session), Plan(Session), Base(std::move(Base)) {}

  /// Gives each harmful survivor its `Harm`, and notes the others' warnings. It
  /// tells nothing if the deadline comes first.
  Error audit(const CandidateRecords &Survivors, const Deadline &Until);
  /// Makes the builds that the next audit will need if these survive.
  Error buildAhead(const CandidateRecords &Likely, const Deadline &Until);

private:
  /// The original, with the same files compiled anew as for a patch.
  struct OriginalRuns {
    std::optional<AuditBuild> Built;
    /// Empty until a comparison needs them.
    std::vector<AuditRun> Runs;

    bool hasReport(const std::string &Key) const;
  };
  class Comparison;

  Expected<FileTexts> unpatched(FileTexts Files) const;
  Expected<std::optional<AuditBuild>> build(const FileTexts &Files,
                                            const Deadline &Until) const;
  Error run(OriginalRuns &Original, const Deadline &Until) const;

  const RepairSession &Session;
  const AuditPlan Plan;
  const FileTexts Base;
  /// Run only once a survivor draws a report that the original does not.
  std::optional<OriginalRuns> AtBase;
  std::map<FileTexts, OriginalRuns> Originals;
  std::map<FileTexts, std::optional<AuditBuild>> BuiltAhead;
};

} // namespace repair
