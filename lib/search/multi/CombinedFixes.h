// From combinations that work to records that may be reported.
#pragma once

#include "search/multi/Combination.h"

namespace repair {

class CombinedFixes {
public:
  explicit CombinedFixes(SearchContext &Context) : Context(Context) {}

  /// Takes survivors, best first. The first, and a few that fix the same
  /// tests, are minimized, described and entered in the store. Returns the
  /// best of them, which is confirmed if it is complete; nothing if plain
  /// builds overturn them all.
  Expected<std::optional<Combination>> offer(Combinations Ranked);

  /// Something that was offered is confirmed as complete.
  bool hasComplete() const { return Complete; }
  /// A record that was not offered is its own only part.
  PatchParts partsOf(const CandidateRecord &Record) const;

  /// Ends the search. Until now combinations have had next to no prior score,
  /// so as not to stop the search for a single edit. They keep that if it found
  /// one.
  void settle();

private:
  struct CombinedFix {
    CandidateRecord *Record;
    Combination Combined;
    /// Each part fixes a test alone, and breaks none.
    bool Independent;
  };

  Error judgeAlone(ArrayRef<Combination> All);
  const Verdict &aloneOf(const PatchPart &Part) const;
  std::string noteOn(const PatchPart &Part) const;
  CandidateRecord &add(const Combination &Combined, bool Minimal);

  SearchContext &Context;
  std::vector<CombinedFix> All;
  /// What each part does with no other.
  std::map<Patch, Verdict> Alone;
  bool Complete = false;
};

} // namespace repair
