#include "search/SingleEdits.h"

#include "core/Counter.h"
#include "search/Confirm.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

namespace repair {
namespace {

Counter NumRounds("single.rounds");
Counter NumPlateauLines("single.plateau-lines");
Counter NumDeferred("single.deferred-builds");
Counter NumRecalled("single.recalled");
Counter NumRetries("single.retries");
Counter NumRetriesPassed("single.retries-passed");
Counter NumSeparatePassed("single.separate-builds-passed");
Counter NumRechecks("slice.rechecks");

struct RoundSize {
  size_t NewLines, Candidates, Retries;
  /// How many that failed in a test slice get the whole test.
  size_t Rechecks;
  /// For plain builds, and for runs of a long test beyond its slice, in the
  /// unit of `Cost.h`.
  unsigned RebuildCredit, RunCredit;
};

/// Each round pays for a build, so they grow. The last repeats.
constexpr RoundSize RoundSizes[] = {{24, 1'000, 16, 0, 16, 160},
                                    {40, 4'000, 32, 16, 48, 240},
                                    {80, 12'000, 64, 64, 96, 320},
                                    {120, 24'000, 128, 128, 192, 320}};

const RoundSize &sizeOfRound(size_t Number) {
  return RoundSizes[std::min(Number, std::size(RoundSizes)) - 1];
}

/// Candidates this many times less promising than the best fix are still tried:
/// whether they pass bears on how sure we are. In the fix's own round they are
/// built already, and in later ones they are not.
constexpr double CompetitorRange = 30, LateCompetitorRange = 2;
/// Few candidates have a higher prior.
constexpr double HighPrior = 0.1;
/// A line where some edit fixes a test is this much likelier to hold the fault.
constexpr double ResponseBoost = 8;
constexpr double CheapBuild = cost::CxxCompile;
/// Most fixes are found in this many rounds.
constexpr unsigned EarlyRounds = 2;
/// Hardly any is found after this many. The next round takes only candidates of
/// a likely prior score, and each later one asks so many times more.
constexpr unsigned OpenRounds = 3;
constexpr double Likely = 1e-4, FloorGrowth = 4;
/// What each retry multiplies the budget by, and how many there are.
constexpr unsigned BudgetStep = 16, MaxRetries = 2;

size_t survivorsAmong(const CandidateRecords &Records) {
  return llvm::count_if(Records, [](const CandidateRecord *Record) {
    return Record->Validation.survives();
  });
}

} // namespace

SingleEdits::SingleEdits(SearchContext &Context)
    : Context(Context), Goal(Context.Store.whole()),
      StopsEarly(stopsEarly(Context.Opts)),
      RunCost(1 + (Goal.Failing.empty()
                       ? 0
                       : Context.Space.runCost(Goal.Failing.front()))),
      Suspects(asProbabilities(Context.Suspects)) {
  Goal.MaxRebuilds = 0;
}

bool SingleEdits::isInShard(const Candidate &Proposed) const {
  const Options &Opts = Context.Opts;
  if (Opts.Shards == 1)
    return true;
  // By the edit and not by the suspect, as two lines can propose one patch. A
  // line is too coarse: one that runs often can cost as much as all the others.
  const Edit &Last = Proposed.Change.back();
  // The edits of one place share their runs, unless each has its own build.
  const std::string Lot =
      format("{0}:{1}:{2}:{3}", Last.File, Last.Offset, Last.Length,
             Proposed.OutsideBodies ? Last.Text : "");
  return llvm::xxh3_64bits(Lot) % Opts.Shards == Opts.Shard - 1;
}

void SingleEdits::seed(Candidate Proposed, double Suspicion) {
  if (!isInShard(Proposed))
    return;
  CandidateRecord &Record = Context.Store.add(std::move(Proposed), Suspicion);
  if (Known.insert(&Record).second)
    Seeds.push_back(&Record);
}

void SingleEdits::addLines(size_t Lines, size_t MostEach) {
  const auto Fresh =
      ArrayRef(Suspects).drop_front(LinesAdded).take_front(Lines);
  if (Fresh.empty())
    return;
  Context.Status.phase("making candidates", 0);
  LinesAdded += Fresh.size();
  std::vector<Location> Places;
  for (const Suspect &Suspected : Fresh)
    Places.push_back(Suspected.Where);
  auto ByLine = Context.Space.candidateSources().proposeAt(
      Places, Context.Until, MostEach);
  for (auto [From, Candidates] : llvm::zip(Fresh, ByLine))
    for (Candidate &Proposed : Candidates) {
      if (!isInShard(Proposed))
        continue;
      CandidateRecord &Record =
          Context.Store.add(std::move(Proposed), From.Score);
      const Verdict &Validation = Record.Validation;
      if (Known.insert(&Record).second && !Validation.survives() &&
          Validation.Result != Verdict::DoesNotBuild &&
          Validation.Broken.empty())
        Pool.push_back(&Record);
    }
}

/// Where hundreds of lines are nearly as suspect as the first, the likeliest
/// edits of them all promise more than the unlikely ones of a few. They are not
/// worth parsing another large unit for.
void SingleEdits::addLinesOfPlateau() {
  constexpr double Nearly = 4;
  constexpr size_t MostLines = 280, MostEach = 256;
  std::set<std::string> Parsed;
  for (const Suspect &Line : ArrayRef(Suspects).take_front(LinesAdded))
    Parsed.insert(Line.Where.File);
  const auto Begin = Suspects.begin() + LinesAdded;
  const auto End =
      std::find_if(Begin, Suspects.end(), [&](const Suspect &Line) {
        return Line.Score * Nearly < Suspects.front().Score;
      });
  const auto Costly =
      std::stable_partition(Begin, End, [&](const Suspect &Line) {
        return Parsed.contains(Line.Where.File) ||
               Context.Space.schemaCost(Line.Where) <= CheapBuild;
      });
  const size_t Lines = std::min<size_t>(Costly - Begin, MostLines);
  std::ranges::stable_sort(Begin + Lines, End, std::greater<>(),
                           &Suspect::Score);
  NumPlateauLines += Lines;
  addLines(Lines, MostEach);
}

CandidateRecords SingleEdits::everyCandidate(size_t Lines) {
  addLines(Lines);
  std::ranges::stable_sort(Pool, std::greater<>(),
                           &CandidateRecord::priorScore);
  return std::exchange(Pool, {});
}

/// Whether the search goes on for something of this prior score.
bool SingleEdits::couldLead(double PriorScore) const {
  return !StopsEarly || PriorScore >= std::max(Best, Floor);
}

/// How many of the batch it takes to hold all that may compete with the
/// survivor.
size_t SingleEdits::competitorsOf(const CandidateRecord &Survivor,
                                  const CandidateRecords &Batch) const {
  const double Range = std::max(CompetitorRange / RunCost, LateCompetitorRange);
  size_t Count = Batch.size();
  while (Batch[Count - 1]->priorScore() * Range < weightOf(Survivor))
    --Count;
  return Count;
}

bool SingleEdits::hasLinesLeft() const {
  return LinesAdded < Suspects.size() &&
         couldLead(Suspects[LinesAdded].Score * HighPrior);
}

double SingleEdits::priorityOf(const CandidateRecord &Record) const {
  const Location &Where = Record.Where;
  return Record.priorScore() *
         (Responsive.contains({Where.File, Where.Line}) ? ResponseBoost : 1);
}

SingleEdits::BuildKey
SingleEdits::buildOf(const CandidateRecord &Record) const {
  return {Record.Where.File, Context.Space.schemaCost(Record.Where)};
}

/// One line of a header can cost more to compile than all the others. It waits
/// until its candidates' share of the prior score comes near its share of the
/// cost.
std::set<SingleEdits::BuildKey>
SingleEdits::buildsWorthTheirCost(size_t Count) const {
  constexpr double Nearly = 2;
  std::map<BuildKey, double> PriorScore;
  for (const CandidateRecord *Record : ArrayRef(Pool).take_front(Count))
    PriorScore[buildOf(*Record)] += priorityOf(*Record);
  std::vector<std::pair<BuildKey, double>> Order(PriorScore.begin(),
                                                 PriorScore.end());
  double Cost = Count / cost::ScreenedCandidates, Gain = 0;
  std::ranges::stable_sort(Order, std::greater<>(), [&](const auto &Entry) {
    return Entry.second / (Entry.first.second + Cost);
  });
  std::set<BuildKey> Chosen;
  for (const auto &[Key, Share] : Order)
    if (Nearly * Share * Cost >= Gain * Key.second) {
      Chosen.insert(Key);
      Cost += Key.second;
      Gain += Share;
    }
  NumDeferred += Order.size() - Chosen.size();
  return Chosen;
}

CandidateRecords SingleEdits::takeFromPool(size_t Count) {
  llvm::erase_if(Pool, [&](const CandidateRecord *Record) {
    return !couldLead(Record->priorScore() * LateCompetitorRange);
  });
  std::vector<std::pair<double, CandidateRecord *>> Order;
  for (CandidateRecord *Record : Pool)
    Order.emplace_back(-priorityOf(*Record), Record);
  llvm::stable_sort(Order, llvm::less_first());
  llvm::copy(llvm::make_second_range(Order), Pool.begin());
  const std::set<BuildKey> Builds = buildsWorthTheirCost(Count);
  CandidateRecords Taken = std::exchange(Seeds, {}), Recalled;
  Count += Taken.size();
  for (CandidateRecord *Record : std::exchange(Pool, {}))
    if (Taken.size() + Recalled.size() >= Count ||
        !Builds.contains(buildOf(*Record)))
      Pool.push_back(Record);
    else
      (TrustsSlice && Context.Store.recallProbe(*Record) ? Recalled : Taken)
          .push_back(Record);
  NumRecalled += Recalled.size();
  enqueueByVerdict(Recalled);
  return Taken;
}

void SingleEdits::enqueueByVerdict(const CandidateRecords &Batch) {
  for (CandidateRecord *Record : Batch) {
    const Verdict &Validation = Record->Validation;
    // It is wanted again if the survivor that outranked it falls.
    if (Validation.Result == Verdict::Untried && !Record->Base.mayUndo())
      Pool.push_back(Record);
    if (!Validation.Fixed.empty() || Validation.Angelic)
      Responsive.insert({Record->Where.File, Record->Where.Line});
    if (Validation.Result == Verdict::Undecided)
      Undecided.push_back(Record);
    if (Validation.Result == Verdict::NeedsBuild)
      NeedingBuild.push_back(Record);
    if (Validation.FromSlice)
      FromSlice.push_back(Record);
  }
}

bool SingleEdits::doubtsSlice() const {
  return !seeksBetterFix() &&
         llvm::any_of(FromSlice, [&](const CandidateRecord *Record) {
           return couldLead(Record->priorScore() / RunCost);
         });
}

/// The right fix often runs longer than the failing run did, most of all where
/// the test stops at its failure. So the likeliest get every retry at once.
Error SingleEdits::retry(size_t Count) {
  constexpr size_t Thinning = 8;
  // A fix in hand shows that the test can pass without the longest wait. A
  // revert does not, as it was spared the screening.
  const auto Most = [&] {
    return seeksBetterFix() && !Context.Space.request().Blamed ? 1 : MaxRetries;
  };
  for (unsigned Level = 0; Level < Most(); ++Level) {
    TRY(retryOnceMore(Level, Count));
    TRY(confirmLeader());
    Count = llvm::divideCeil(Count, Thinning);
  }
  llvm::erase_if(Undecided, [&](const CandidateRecord *Record) {
    return Record->Validation.Result != Verdict::Undecided ||
           Retries[Record] >= Most() || !couldLead(Record->priorScore());
  });
  return Error::success();
}

/// The likeliest of those that have had `Level` retries.
Error SingleEdits::retryOnceMore(unsigned Level, size_t Count) {
  std::ranges::stable_sort(Undecided, std::greater<>(),
                           &CandidateRecord::priorScore);
  CandidateRecords Again;
  for (CandidateRecord *Record : Undecided)
    if (Again.size() < Count && Retries[Record] == Level &&
        Record->Validation.Result == Verdict::Undecided &&
        couldLead(Record->priorScore())) {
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
Error SingleEdits::recheck(size_t Count) {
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
    llvm::append_range(Pool, std::exchange(FromSlice, {}));
  }
  return Error::success();
}

unsigned SingleEdits::plainCostOf(const CandidateRecord &Record) const {
  return Context.Space.rebuildCost(Record.Change) +
         Context.Space.runCost(Goal.Failing.front());
}

Error SingleEdits::buildSeparately(unsigned Credit) {
  if (seeksBetterFix()) {
    Credit = std::min(Credit, CreditAfterFix);
    CreditAfterFix -= Credit;
  }
  RebuildCredit += Credit;
  llvm::erase_if(NeedingBuild, [&](const CandidateRecord *Record) {
    const unsigned Cost = plainCostOf(*Record);
    const bool OutOfReach =
        seeksBetterFix() && Cost > RebuildCredit + CreditAfterFix;
    // With a fix in hand, a costly build has to promise as much more.
    return Record->Validation.Result != Verdict::NeedsBuild || OutOfReach ||
           !couldLead(Record->priorScore() / std::max(Cost / CheapBuild, 1.0));
  });
  std::ranges::stable_sort(NeedingBuild, std::greater<>(),
                           &CandidateRecord::priorScore);
  CandidateRecords Chosen;
  for (CandidateRecord *Record : NeedingBuild) {
    const unsigned Cost = plainCostOf(*Record);
    // A build of its own has to beat the many that one schema build would try.
    const bool Outranks = Pool.empty() || Record->priorScore() >=
                                              Pool.front()->priorScore() * Cost;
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

Error SingleEdits::confirmLeader() {
  for (const EquivalenceClass &Group : TRY(confirmBest(
           Context.Store, Verdict::Passes, 1, Context.ConfirmUntil)))
    if (Group.best().Confirmed)
      Best = std::max(
          {Best, weightOf(Group.best()), std::numeric_limits<double>::min()});
  return Error::success();
}

Error SingleEdits::screen(const CandidateRecords &Batch, bool MayReuse) {
  TestGoal Screening = Goal;
  Screening.MaySkipRuns = TrustsSlice;
  Screening.Memory = MayReuse ? TestGoal::StoreAndReuse : TestGoal::Store;
  if (StopsEarly)
    Screening.WantedAfter = [&](size_t Survivor) {
      return competitorsOf(*Batch[Survivor], Batch);
    };
  if (StopsEarly && RunCost > 1)
    Screening.MaxLongRuns = llvm::divideCeil(sizeOfRound(Round).RunCredit,
                                             RunCost * (hasFix() ? 4 : 1));
  return Context.Store.screen(Batch, Screening, Context.Until);
}

Error SingleEdits::rescreenOldest() {
  const CandidateRecords Batch = std::move(Cached.front());
  Cached.pop_front();
  for (CandidateRecord *Stale : Batch)
    if (!Stale->Confirmed)
      Stale->Validation = {};
  TRY(screen(Batch, /*MayReuse=*/false));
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

bool SingleEdits::hasWorkLeft() const {
  return hasLinesLeft() || !NeedingBuild.empty() || !Undecided.empty() ||
         !Cached.empty() || doubtsSlice() ||
         llvm::any_of(Pool, [&](const CandidateRecord *Record) {
           return couldLead(Record->priorScore());
         });
}

Expected<bool> SingleEdits::nextRound() {
  const RoundSize &Size = sizeOfRound(++Round);
  ++NumRounds;
  const double BestBefore = Best;
  if (hasLinesLeft())
    addLines(Size.NewLines);
  if (CoversPlateaus && !hasFix() && Round > 1 && Round <= OpenRounds)
    addLinesOfPlateau();
  TRY(screenOrReuse(takeFromPool(Size.Candidates)));
  TRY(confirmLeader());
  // A retry or a recheck may take as long as the whole test.
  TRY(retry(llvm::divideCeil(Size.Retries, RunCost)));
  TRY(buildSeparately(Size.RebuildCredit));
  TRY(recheck(llvm::divideCeil(Size.Rechecks, RunCost)));
  TRY(confirmLeader());

  // A fix that has led for a whole round is seldom overtaken.
  if (Context.Until.expired() || (seeksBetterFix() && Best == BestBefore))
    return false;
  if (Round >= OpenRounds)
    Floor = std::max(Floor * FloorGrowth, Likely);
  if (hasWorkLeft())
    return true;
  if (StopsEarly && !hasFix() &&
      (LinesAdded < Suspects.size() || Context.Store.stats().Untried > 0))
    Context.Status.note("the edits that are left are unlikely, so the search "
                        "for one ends; --exhaustive goes on");
  return false;
}

} // namespace repair
