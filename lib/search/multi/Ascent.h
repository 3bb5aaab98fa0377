// The search for what mends one failing test, on top of earlier edits.
#pragma once

#include "search/CodeIndex.h"
#include "search/SingleEdits.h"
#include "search/multi/Combination.h"

namespace repair {

/// What the searches for combinations share.
struct Toolkit {
  SearchContext &Context;
  CodeIndex &Index;
  /// Edits that no pattern proposes.
  ArrayRef<Part> Reverts;
  /// Whether patches may have several edits, and whether siblings among them.
  bool Combines, TriesSiblings;
};

/// The part with its siblings on the `Reached` lines; nothing if it has none.
std::optional<Parts> withSiblings(const Toolkit &Kit, const Part &Origin,
                                  const std::set<Location> &Reached);
/// The lines that may make these tests fail.
std::set<Location> linesOfSuspects(ArrayRef<Suspect> Suspects);

/// It runs the single-edit search in a ledger of its own, where each patch
/// stands for itself and the base. It enters nothing in the search's ledger.
class Ascent {
public:
  Ascent(const Toolkit &Kit, Combination Base, TestId Target);
  Ascent(const Ascent &) = delete;
  ~Ascent();

  /// Tries more single edits, then siblings, and in later rounds pairs. Returns
  /// what mends the target and all that the base does and breaks nothing.
  Expected<Combinations> nextRound();
  /// A few that were not returned before, break nothing, and take the target
  /// further than the base does.
  Expected<Combinations> headway();

  TestId target() const { return Target; }
  bool isExhausted() const { return !HasEdits && !HasPairs; }

private:
  class Stacking;
  class Trusting;

  Parts onBase(ArrayRef<Part> Edits) const;
  Combination mending(ArrayRef<Part> Edits) const;
  Attempts failed();
  Combinations survivors();
  Expected<Combinations> tryTogether(ArrayRef<Parts> All);
  Expected<Combinations> trySiblings();
  Expected<Combinations> tryPairs();

  const Toolkit &Kit;
  Combination Base;
  TestId Target;
  Options Unsharded;
  Progress Quiet;
  std::unique_ptr<Stacking> Screening;
  std::unique_ptr<Trusting> Confirming;
  Ledger Book;
  SearchContext Inner;
  SingleEdits Singles;

  unsigned Rounds = 0, PairRounds = 0;
  bool HasEdits = true, HasPairs;
  std::set<const Attempt *> Returned;
  std::set<uint64_t> Followed;
  std::set<std::pair<const Attempt *, const Attempt *>> Paired;
};

} // namespace repair
