#include "search/single/SecondTries.h"

#include "core/Counter.h"
#include "llvm/Support/MathExtras.h"

namespace repair {

static Counter NumRetries("single.retries");
static Counter NumRetriesPassed("single.retries-passed");
static Counter NumSeparatePassed("single.separate-builds-passed");
static Counter NumRechecks("slice.rechecks");

static constexpr double CheapBuild = cost::CxxCompile;
/// What each retry multiplies the budget by, and how many there are.
static constexpr unsigned BudgetStep = 16, MaxRetries = 2;

static size_t survivorsAmong(const CandidateRecords &Records) {
  return llvm::count_if(Records, [](const CandidateRecord *Record) {
    return Record->Validation.survives();
  });
}

void SecondTries::note(CandidateRecord *Record) {
  const Verdict &Validation = Record->Validation;
  if (Validation.Result == Verdict::Undecided)
    Undecided.push_back(Record);
  if (Validation.Result == Verdict::NeedsBuild)
    NeedingBuild.push_back(Record);
  if (Validation.FromSlice)
    FromSlice.push_back(Record);
}

bool SecondTries::doubtsSlice() const {
  return !Lead.seeksBetterFix() &&
         llvm::any_of(FromSlice, [&](const CandidateRecord *Record) {
           return Lead.couldLead(Record->priorScore() / RunCost);
         });
}

/// The right fix often runs longer than the failing run did, most of all where
/// the test stops at its failure. So the likeliest get every retry at once.
Error SecondTries::retry(size_t Count) {
  constexpr size_t Thinning = 8;
  // A fix in hand shows that the test can pass without the longest wait. A
  // revert does not, as it was spared the screening.
  const auto Most = [&] {
    return Lead.seeksBetterFix() && !Context.Space.request().Blamed
               ? 1
               : MaxRetries;
  };
  for (unsigned Level = 0; Level < Most(); ++Level) {
    TRY(retryOnceMore(Level, Count));
    TRY(Lead.confirm());
    Count = llvm::divideCeil(Count, Thinning);
  }
  llvm::erase_if(Undecided, [&](const CandidateRecord *Record) {
    return Record->Validation.Result != Verdict::Undecided ||
           Retries[Record] >= Most() || !Lead.couldLead(Record->priorScore());
  });
  return Error::success();
}

/// The likeliest of those that have had `Level` retries.
Error SecondTries::retryOnceMore(unsigned Level, size_t Count) {
  std::ranges::stable_sort(Undecided, std::greater<>(),
                           &CandidateRecord::priorScore);
  CandidateRecords Again;
  for (CandidateRecord *Record : Undecided)
    if (Again.size() < Count && Retries[Record] == Level &&
        Record->Validation.Result == Verdict::Undecided &&
        Lead.couldLead(Record->priorScore())) {
      ++Retries[Record];
      Again.push_back(Record);
    }
  TestGoal Longer = Goal;
  for (unsigned Step = 0; Step <= Level; ++Step)
    Longer.Budget *= BudgetStep;
  Longer.MaxRebuilds = Again.size();
  Longer.MaySkipRuns = reliesOnSlice();
  TRY(Context.Store.screen(Again, Longer, Context.Until));
  NumRetries += Again.size();
  NumRetriesPassed += survivorsAmong(Again);
  llvm::copy_if(Again, std::back_inserter(FromSlice),
                [](const CandidateRecord *Record) {
                  return Record->Validation.FromSlice;
                });
  return Error::success();
}

/// The right fix may have to act before the slice starts.
Error SecondTries::recheck(size_t Count) {
  if (!doubtsSlice())
    return Error::success();
  std::ranges::stable_sort(FromSlice, std::greater<>(),
                           &CandidateRecord::priorScore);
  const CandidateRecords Checked = ArrayRef(FromSlice).take_front(Count);
  FromSlice.erase(FromSlice.begin(), FromSlice.begin() + Checked.size());
  NumRechecks += Checked.size();
  TestGoal Whole = Goal;
  Whole.Budget *= BudgetStep;
  TRY(Context.Store.screen(Checked, Whole, Context.Until));
  if (llvm::any_of(Checked, [](const CandidateRecord *Record) {
        return !Record->Validation.Fixed.empty();
      })) {
    TrustsSlice = false;
    for (CandidateRecord *Record : std::exchange(FromSlice, {}))
      Pool.putBack(Record);
  }
  return Error::success();
}

unsigned SecondTries::plainCostOf(const CandidateRecord &Record) const {
  return Context.Space.rebuildCost(Record.Change) +
         Context.Space.runCost(Goal.Failing.front());
}

Error SecondTries::buildSeparately(unsigned Credit) {
  if (Lead.seeksBetterFix()) {
    Credit = std::min(Credit, CreditAfterFix);
    CreditAfterFix -= Credit;
  }
  RebuildCredit += Credit;
  llvm::erase_if(NeedingBuild, [&](const CandidateRecord *Record) {
    const unsigned Cost = plainCostOf(*Record);
    const bool OutOfReach =
        Lead.seeksBetterFix() && Cost > RebuildCredit + CreditAfterFix;
    // With a fix in hand, a costly build has to promise as much more.
    return Record->Validation.Result != Verdict::NeedsBuild || OutOfReach ||
           !Lead.couldLead(Record->priorScore() /
                           std::max(Cost / CheapBuild, 1.0));
  });
  std::ranges::stable_sort(NeedingBuild, std::greater<>(),
                           &CandidateRecord::priorScore);
  CandidateRecords Chosen;
  for (CandidateRecord *Record : NeedingBuild) {
    const unsigned Cost = plainCostOf(*Record);
    // A build of its own has to beat the many that one schema build would try.
    const bool Outranks = Record->priorScore() >= Pool.nextPriorScore() * Cost;
    if (Cost > RebuildCredit || !Outranks)
      continue;
    RebuildCredit -= Cost;
    Chosen.push_back(Record);
  }
  TestGoal Rebuilding = Goal;
  Rebuilding.MaxRebuilds = Chosen.size();
  TRY(Context.Store.screen(Chosen, Rebuilding, Context.Until));
  NumSeparatePassed += survivorsAmong(Chosen);
  llvm::append_range(Undecided, Chosen);
  return Error::success();
}

} // namespace repair
