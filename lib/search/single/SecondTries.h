// Dearer tries for the single edits that screening has not settled: more time,
// a build of their own, or the whole of a long test.
#pragma once

#include "search/single/CandidatePool.h"

namespace repair {

class SecondTries {
public:
  /// `RunCost` is that of one run of the first failing test.
  SecondTries(SearchContext &Context, const TestGoal &Goal, unsigned RunCost,
              Leader &Lead, CandidatePool &Pool)
      : Context(Context), Goal(Goal), RunCost(RunCost), Lead(Lead), Pool(Pool) {
  }

  /// Keeps it if its verdict calls for another try.
  void note(CandidateRecord *Record);

  /// Gives the likeliest that ran out of their budget a larger one.
  Error retry(size_t Count);
  /// `Credit` is in the unit of `Cost.h`, and what is not spent is kept.
  Error buildSeparately(unsigned Credit);
  /// Gives the likeliest that failed in a test slice the whole test.
  Error recheck(size_t Count);

  bool hasWorkLeft() const {
    return !NeedingBuild.empty() || !Undecided.empty() || doubtsSlice();
  }
  /// No candidate that failed in a test slice has fixed the whole test.
  bool trustsSlice() const { return TrustsSlice; }
  bool reliesOnSlice() const { return TrustsSlice && !FromSlice.empty(); }

private:
  bool doubtsSlice() const;
  Error retryOnceMore(unsigned Level, size_t Count);
  unsigned plainCostOf(const CandidateRecord &Record) const;

  SearchContext &Context;
  const TestGoal &Goal;
  const unsigned RunCost;
  Leader &Lead;
  CandidatePool &Pool;

  CandidateRecords Undecided, NeedingBuild, FromSlice;
  bool TrustsSlice = true;
  /// How often a record has been retried with a larger budget.
  std::map<const CandidateRecord *, unsigned> Retries;
  unsigned RebuildCredit = 0;
  /// What is left to add to it once there is a fix.
  unsigned CreditAfterFix = 24 * cost::CxxCompile;
};

} // namespace repair
