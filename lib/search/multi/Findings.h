// From combinations that work to attempts that may be reported.
#pragma once

#include "search/multi/Combination.h"

namespace repair {

class Findings {
public:
  explicit Findings(SearchContext &Context) : Context(Context) {}

  /// Takes survivors, best first. The first, and a few that mend the same
  /// tests, are minimized, described and entered in the ledger. Returns the
  /// best of them, which is confirmed if it is complete; nothing if plain
  /// builds overturn them all.
  Expected<std::optional<Combination>> offer(Combinations Ranked);

  /// Something that was offered is confirmed as complete.
  bool hasComplete() const { return Complete; }
  /// An attempt that was not offered is its own only part.
  Parts partsOf(const Attempt &Entered) const;

  /// Ends the search. Until now combinations have had next to no promise, so as
  /// not to stop the search for a single edit. They keep that if it found one.
  void settle();

private:
  struct Finding {
    Attempt *Entered;
    Combination Made;
    /// Each part mends a test alone, and breaks none.
    bool Independent;
  };

  Error judgeAlone(ArrayRef<Combination> All);
  const Verdict &aloneOf(const Part &One) const;
  std::string noteOn(const Part &One) const;
  Attempt &enter(const Combination &Made, bool Minimal);

  SearchContext &Context;
  std::vector<Finding> All;
  /// What each part does with no other.
  std::map<Patch, Verdict> Alone;
  bool Complete = false;
};

} // namespace repair
