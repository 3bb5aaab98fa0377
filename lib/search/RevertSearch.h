// Fixes that take back part of the change since `--since`, or of what is not
// yet committed.
#pragma once

#include "search/multi/CombinedFixes.h"

namespace repair {

class RevertSearch {
public:
  /// Knows of no change.
  explicit RevertSearch(SearchContext &Context) : Context(Context) {}

  /// Asks git. Where it cannot say, as in a shallow clone or without git, there
  /// is no change; localization has told the user.
  void read();

  /// Reverts of words, lines, hunks and neighbouring hunks, best first.
  const PatchParts &smallReverts() const { return Small; }
  /// If the tests pass without the whole change, offers the least of it that
  /// has to go.
  Error shrinkWholeRevert(CombinedFixes &Found);
  /// Notes on each survivor that is a revert that it is one, whichever pattern
  /// made it.
  void labelSurvivors();

private:
  struct ChangedHunk {
    PatchPart Whole;
    PatchParts ByLine;
  };

  void addFile(const std::string &File, StringRef Old);
  std::optional<PatchPart> partFor(const Candidate &Proposed) const;
  std::vector<PatchParts> wideReverts() const;

  SearchContext &Context;
  /// By line, adding up to 1.
  std::map<Location, double> Suspicion;
  std::vector<ChangedHunk> Hunks;
  /// Some of the change to editable files is not among the hunks.
  bool HasOtherChanges = false;
  PatchParts Small;
};

} // namespace repair
