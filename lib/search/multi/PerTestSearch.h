// The search for what fixes one failing test, on top of earlier edits.
#pragma once

#include "search/CodeIndex.h"
#include "search/multi/Combination.h"
#include "search/single/SingleEdits.h"

namespace repair {

/// What the searches for combinations share.
struct MultiEditContext {
  SearchContext &Context;
  CodeIndex &Index;
  /// See `proposeSeeds`.
  ArrayRef<PatchPart> Seeds;
  /// Whether a patch may have several edits.
  bool Combines;
};

/// It runs the single-edit search in a store of its own, where each patch
/// stands for itself and the base. It enters nothing in the search's store.
class PerTestSearch {
public:
  PerTestSearch(const MultiEditContext &Shared, Combination Base,
                TestId Target);
  PerTestSearch(const PerTestSearch &) = delete;
  ~PerTestSearch();

  /// Tries more single edits, then siblings, and in later rounds pairs. Returns
  /// what fixes the target and all that the base does and breaks nothing.
  Expected<Combinations> nextRound();
  /// A few that were not returned before, break nothing, and take the target
  /// further than the base does.
  Expected<Combinations> progressingEdits();

  bool isExhausted() const { return !HasEdits && !HasPairs; }

private:
  class OnBaseValidator;
  class AcceptingValidator;

  PatchParts onBase(ArrayRef<PatchPart> Edits) const;
  Combination fixing(ArrayRef<PatchPart> Edits) const;
  CandidateRecords failed();
  CandidateRecords newSurvivors();
  Expected<Combinations> tryTogether(ArrayRef<PatchParts> All);
  Expected<Combinations> trySiblings(const CandidateRecords &Survivors);
  Expected<Combinations> tryPairs();

  const MultiEditContext &Shared;
  Combination Base;
  TestId Target;
  Options Unsharded;
  Progress Quiet;
  std::unique_ptr<OnBaseValidator> Screening;
  std::unique_ptr<AcceptingValidator> Confirming;
  CandidateStore Store;
  SearchContext Inner;
  SingleEdits Singles;

  unsigned Rounds = 0, PairRounds = 0;
  bool HasEdits = true, HasPairs;
  std::set<const CandidateRecord *> Returned;
  std::set<uint64_t> Followed;
  std::set<std::pair<const CandidateRecord *, const CandidateRecord *>> Paired;
};

} // namespace repair
