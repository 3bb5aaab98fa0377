#include "search/single/SingleEdits.h"

#include "core/Counter.h"
#include "search/Confirm.h"
#include "llvm/Support/MathExtras.h"

namespace repair {
namespace {

Counter NumRounds("single.rounds");
Counter NumRecalled("single.recalled");

/// Each round pays for a build, so they grow. The last repeats.
constexpr RoundSize RoundSizes[] = {{24, 1'000, 16, 0, 16, 160},
                                    {40, 4'000, 32, 16, 48, 240},
                                    {80, 12'000, 64, 64, 96, 320},
                                    {120, 24'000, 128, 128, 192, 320}};

/// Cut to what the search may still spend, but for its lines.
RoundSize sizeOfRound(size_t Number, const Effort &Work) {
  RoundSize Size = RoundSizes[std::min(Number, std::size(RoundSizes)) - 1];
  const size_t Paid = std::max(Work.affordable(Size.Candidates), Effort::Lot);
  const auto Cut = [&](auto &Part) {
    Part = llvm::divideCeil(Part * Paid, Size.Candidates);
  };
  Cut(Size.Retries);
  Cut(Size.Rechecks);
  Cut(Size.RebuildCredit);
  Size.Candidates = Paid;
  return Size;
}

/// Most fixes are found in this many rounds.
constexpr unsigned EarlyRounds = 2;
/// Hardly any is found after this many, so each later one raises the floor.
constexpr unsigned OpenRounds = 3;

} // namespace

SingleEdits::SingleEdits(SearchContext &Context)
    : Context(Context), Goal(Context.Store.whole()),
      StopsEarly(stopsEarly(Context.Opts)),
      RunCost(1 + (Goal.Failing.empty()
                       ? 0
                       : Context.Space.runCost(Goal.Failing.front()))),
      Lead(Context), Pool(Context, Lead),
      Again(Context, Goal, RunCost, Lead, Pool) {
  Goal.MaxRebuilds = 0;
}

CandidateRecords SingleEdits::everyCandidate(size_t Lines) {
  Pool.addLines(Lines);
  return Pool.takeAll();
}

/// How many of the batch it takes to hold all that may compete with the
/// survivor.
size_t SingleEdits::competitorsOf(const CandidateRecord &Survivor,
                                  const CandidateRecords &Batch) const {
  const double Range =
      std::max(Leader::CompetitorRange / RunCost, Leader::LateCompetitorRange);
  size_t Count = Batch.size();
  while (Batch[Count - 1]->priorScore() * Range < weightOf(Survivor))
    --Count;
  return Count;
}

/// Without those whose verdict a probe has given.
CandidateRecords SingleEdits::nextBatch(size_t Count) {
  CandidateRecords Batch = Pool.takeSeeds(), Recalled;
  for (CandidateRecord *Record : Pool.take(Count))
    (Again.trustsSlice() && Context.Store.recallProbe(*Record) ? Recalled
                                                               : Batch)
        .push_back(Record);
  NumRecalled += Recalled.size();
  enqueueByVerdict(Recalled);
  return Batch;
}

void SingleEdits::enqueueByVerdict(const CandidateRecords &Batch) {
  for (CandidateRecord *Record : Batch) {
    const Verdict &Validation = Record->Validation;
    // It is wanted again if the survivor that outranked it falls.
    if (Validation.Result == Verdict::Untried && !Record->Base.mayUndo())
      Pool.putBack(Record);
    if (!Validation.Fixed.empty() || Validation.Angelic)
      Pool.noteResponse(*Record);
    Again.note(Record);
  }
}

Error SingleEdits::screen(const CandidateRecords &Batch, bool MayReuse) {
  TestGoal Screening = Goal;
  Screening.MaySkipRuns = Again.trustsSlice();
  Screening.Memory = MayReuse ? TestGoal::StoreAndReuse : TestGoal::Store;
  if (StopsEarly)
    Screening.WantedAfter = [&](size_t Survivor) {
      return competitorsOf(*Batch[Survivor], Batch);
    };
  if (StopsEarly && RunCost > 1)
    Screening.MaxLongRuns =
        Context.Work->longRuns(Size.RunCredit / (hasFix() ? 4.0 : 1), RunCost);
  return Context.Store.screen(Batch, Screening, Context.Until);
}

Error SingleEdits::rescreenOldest() {
  const CandidateRecords Batch = std::move(Cached.front());
  Cached.pop_front();
  for (CandidateRecord *Stale : Batch)
    if (!Stale->Confirmed)
      Stale->Validation = {};
  // Its effort was counted when its verdicts were taken.
  const Effort Counted = std::exchange(*Context.Work, {});
  TRY(screen(Batch, /*MayReuse=*/false));
  *Context.Work = Counted;
  enqueueByVerdict(Batch);
  return Error::success();
}

/// What the tests depend on may have changed outside the tree, so an earlier
/// run's verdicts stand only beside a fix that is confirmed now. Otherwise they
/// are judged again: at once, or for a long search that had found nothing, in
/// turns with the rounds that it did not get to.
Error SingleEdits::screenOrReuse(const CandidateRecords &Batch) {
  TRY(screen(Batch, /*MayReuse=*/true));
  const bool IsNew = llvm::none_of(Batch, [](const CandidateRecord *Record) {
    return Record->Validation.Cached;
  });
  const std::vector<EquivalenceClass> Ranked =
      rankSurvivors(Context.Store.with(Verdict::Passes));
  if (!IsNew && !Ranked.empty() && !Ranked.front().best().Confirmed)
    TRY(Context.Store.confirm({&Ranked.front().best()}, Context.ConfirmUntil));
  const bool LeaderHolds =
      !Ranked.empty() &&
      Ranked.front().best().Validation.Result == Verdict::Passes;
  if (IsNew || LeaderHolds) {
    enqueueByVerdict(Batch);
    return IsNew && !Cached.empty() ? rescreenOldest() : Error::success();
  }
  Cached.push_back(Batch);
  if (Round <= EarlyRounds || !Ranked.empty() ||
      !Context.Store.with(Verdict::Partial).empty())
    while (!Cached.empty())
      TRY(rescreenOldest());
  return Error::success();
}

Expected<bool> SingleEdits::nextRound() {
  Size = sizeOfRound(++Round, *Context.Work);
  ++NumRounds;
  const double BestBefore = Lead.weight();
  if (Pool.hasLinesLeft())
    Pool.addLines(Size.NewLines);
  if (CoversPlateaus && !hasFix() && Round > 1 && Round <= OpenRounds)
    Pool.addLinesOfPlateau();
  TRY(screenOrReuse(nextBatch(Size.Candidates)));
  TRY(Lead.confirm());
  if (Context.Work->left() > 0) {
    // A retry or a recheck may take as long as the whole test.
    TRY(Again.retry(llvm::divideCeil(Size.Retries, RunCost)));
    TRY(Again.buildSeparately(Size.RebuildCredit));
    TRY(Again.recheck(llvm::divideCeil(Size.Rechecks, RunCost)));
  }
  // There will be no turn for them.
  while (!Cached.empty() && !Context.Work->paysForRound())
    TRY(rescreenOldest());
  TRY(Lead.confirm());

  // A fix that has led for a whole round is seldom overtaken.
  if (Context.Until.expired() ||
      (Lead.seeksBetterFix() && Lead.weight() == BestBefore))
    return false;
  if (Round >= OpenRounds)
    Lead.raiseFloor();
  return Pool.hasLinesLeft() || Again.hasWorkLeft() || !Cached.empty() ||
         Pool.hasCandidatesLeft();
}

bool SingleEdits::hasTriedAll() const {
  return Pool.hasAddedEveryLine() && Context.Store.stats().Untried == 0;
}

} // namespace repair
