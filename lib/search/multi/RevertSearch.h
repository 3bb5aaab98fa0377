// Reverting the whole of a recent change and cutting that down, and telling
// which fixes are reverts.
#pragma once

#include "search/multi/CombinedFixes.h"

namespace repair {

class RevertSearch {
public:
  /// Does nothing unless there are reverts among the seeds.
  RevertSearch(SearchContext &Context, ArrayRef<PatchPart> Seeds);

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

  std::vector<PatchParts> wideReverts() const;

  SearchContext &Context;
  std::vector<ChangedHunk> Hunks;
  /// Some of the change to editable files is not among the hunks.
  bool HasOtherChanges = false;
  /// The seeds that are reverts.
  PatchParts Small;
};

} // namespace repair
