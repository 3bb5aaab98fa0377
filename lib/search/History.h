// Fixes that take back part of the change since `--since`, or of what is not
// yet committed.
#pragma once

#include "search/multi/Findings.h"

namespace repair {

class History {
public:
  /// Knows of no change.
  explicit History(SearchContext &Context) : Context(Context) {}

  /// Asks git. Where it cannot say, as in a shallow clone or without git, there
  /// is no change; localization has told the user.
  void read();

  /// Reverts of words, lines, hunks and neighbouring hunks, best first.
  const Parts &smallReverts() const { return Small; }
  /// If the tests pass without the whole change, offers the least of it that
  /// has to go.
  Error shrinkWholeRevert(Findings &Found);
  /// Notes on each survivor that is a revert that it is one, whichever pattern
  /// made it.
  void labelSurvivors();

private:
  struct ChangedHunk {
    Part Whole;
    Parts ByLine;
  };

  void addFile(const std::string &File, StringRef Old);
  std::optional<Part> partFor(const Candidate &What) const;
  std::vector<Parts> wideReverts() const;

  SearchContext &Context;
  /// By line, adding up to 1.
  std::map<Location, double> Suspicion;
  std::vector<ChangedHunk> Hunks;
  /// Some of the change to editable files is not among the hunks.
  bool HasOtherChanges = false;
  Parts Small;
};

} // namespace repair
