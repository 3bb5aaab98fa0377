#include "search/SingleEdits.h"

#include "search/Confirm.h"
#include "llvm/Support/xxhash.h"

namespace repair {
namespace {

struct RoundSize {
  size_t NewLines, Candidates, Retries;
  /// How many that failed in an excerpt get the whole test.
  size_t Rechecks;
  /// For plain builds, in the units of `SearchSpace::rebuildCost`.
  unsigned RebuildCredit;
};

/// Each round pays for a build, so they grow. The last repeats.
constexpr RoundSize RoundSizes[] = {{24, 1'000, 16, 0, 16},
                                    {40, 4'000, 32, 8, 48},
                                    {80, 12'000, 64, 32, 96},
                                    {120, 24'000, 128, 128, 192}};

/// Candidates this many times less promising than the best fix are still tried:
/// whether they pass bears on how sure we are. In the fix's own round they are
/// built already, and in later ones they are not.
constexpr double RivalRange = 30, LateRivalRange = 2;
/// Few candidates have a higher prior.
constexpr double HighPrior = 0.1;
/// A line where some edit mends a test is this much likelier to hold the fault.
constexpr double ResponseBoost = 8;
/// In the units of `SearchSpace::rebuildCost`.
constexpr double CheapBuild = 8;
/// Most fixes are found in this many rounds.
constexpr unsigned EarlyRounds = 2;
/// What each retry multiplies the budget by, and how many there are.
constexpr unsigned BudgetStep = 16, MaxRetries = 2;

} // namespace

SingleEdits::SingleEdits(SearchContext &Context, Goal Aim,
                         std::vector<Suspect> Lines)
    : Context(Context), Aim(std::move(Aim)),
      Wanted(this->Aim.Failing.size() < Context.Book.whole().Failing.size()
                 ? Verdict::Partial
                 : Verdict::Passes),
      StopsEarly(!Context.Opts.Exhaustive && Context.Opts.Shards == 1),
      Suspects(std::move(Lines)) {
  this->Aim.MaxRebuilds = 0;
  double Total = 0;
  for (const Suspect &Each : Suspects)
    Total += Each.Score;
  for (Suspect &Each : Suspects)
    Each.Score /= Total > 0 ? Total : 1;
}

bool SingleEdits::isInShard(const Candidate &What) const {
  const Options &Opts = Context.Opts;
  if (Opts.Shards == 1)
    return true;
  // By the edit and not by the suspect, as two lines can propose one patch. A
  // line is too coarse: one that runs often can cost as much as all the others.
  const Edit &Last = What.Change.back();
  // The edits of one place share their runs, unless each has its own build.
  const std::string Lot =
      format("{0}:{1}:{2}:{3}", Last.File, Last.Offset, Last.Length,
             What.OutsideBodies ? Last.Text : "");
  return llvm::xxh3_64bits(Lot) % Opts.Shards == Opts.Shard - 1;
}

void SingleEdits::seed(Candidate What, double Suspicion) {
  if (!isInShard(What))
    return;
  Attempt &Entered = Context.Book.enter(std::move(What), Suspicion);
  if (Known.insert(&Entered).second)
    Seeds.push_back(&Entered);
}

void SingleEdits::widen(size_t Lines) {
  const auto Fresh = ArrayRef(Suspects).drop_front(Widened).take_front(Lines);
  if (Fresh.empty())
    return;
  Context.Status.phase("making candidates", 0);
  Widened += Fresh.size();
  std::vector<Location> Places;
  for (const Suspect &Each : Fresh)
    Places.push_back(Each.Where);
  auto Made = Context.Space.candidatesAt(Places, Context.Until);
  for (auto [From, Candidates] : llvm::zip(Fresh, Made))
    for (Candidate &Each : Candidates) {
      if (!isInShard(Each))
        continue;
      Attempt &Entered = Context.Book.enter(std::move(Each), From.Score);
      const Verdict &Out = Entered.Out;
      if (Known.insert(&Entered).second && !Out.survives() &&
          Out.Result != Verdict::DoesNotBuild && Out.Breaks.empty())
        Pool.push_back(&Entered);
    }
}

Attempts SingleEdits::everyCandidate(size_t Lines) {
  widen(Lines);
  std::ranges::stable_sort(Pool, std::greater<>(), &Attempt::promise);
  return std::exchange(Pool, {});
}

/// Whether the search goes on for something of this promise.
bool SingleEdits::couldLead(double Promise) const {
  return !StopsEarly || Promise >= Best;
}

/// How many of the batch it takes to hold all that may rival the survivor.
static size_t rivalsOf(const Attempt &Survivor, const Attempts &Batch) {
  size_t Count = Batch.size();
  while (Batch[Count - 1]->promise() * RivalRange < weightOf(Survivor))
    --Count;
  return Count;
}

bool SingleEdits::hasLinesLeft() const {
  return Widened < Suspects.size() &&
         couldLead(Suspects[Widened].Score * HighPrior);
}

double SingleEdits::urgencyOf(const Attempt &Each) const {
  const Location &Where = Each.What.Where;
  return Each.promise() *
         (Responsive.contains({Where.File, Where.Line}) ? ResponseBoost : 1);
}

SingleEdits::Build SingleEdits::buildOf(const Attempt &Each) const {
  return {Each.What.Where.File, Context.Space.weaveCost(Each.What.Where)};
}

/// One line of a header can cost more to weave than all the others. It waits
/// until its candidates' share of the promise comes near its share of the cost.
std::set<SingleEdits::Build>
SingleEdits::buildsWorthTheirCost(size_t Count) const {
  // What a round costs anyway for each candidate, and how near is near enough.
  constexpr double CostOfCandidate = 1e-3, Nearly = 2;
  std::map<Build, double> Promise;
  for (const Attempt *Each : ArrayRef(Pool).take_front(Count))
    Promise[buildOf(*Each)] += urgencyOf(*Each);
  std::vector<std::pair<Build, double>> Order(Promise.begin(), Promise.end());
  double Cost = CostOfCandidate * Count, Gain = 0;
  std::ranges::stable_sort(Order, std::greater<>(), [&](const auto &Each) {
    return Each.second / (Each.first.second + Cost);
  });
  std::set<Build> Chosen;
  for (const auto &[Which, Own] : Order)
    if (Nearly * Own * Cost >= Gain * Which.second) {
      Chosen.insert(Which);
      Cost += Which.second;
      Gain += Own;
    }
  return Chosen;
}

Attempts SingleEdits::takeFromPool(size_t Count) {
  llvm::erase_if(Pool, [&](const Attempt *Each) {
    return !couldLead(Each->promise() * LateRivalRange);
  });
  std::vector<std::pair<double, Attempt *>> Order;
  for (Attempt *Each : Pool)
    Order.emplace_back(-urgencyOf(*Each), Each);
  llvm::stable_sort(Order, llvm::less_first());
  llvm::copy(llvm::make_second_range(Order), Pool.begin());
  const std::set<Build> Builds = buildsWorthTheirCost(Count);
  Attempts Taken = std::exchange(Seeds, {});
  Count += Taken.size();
  for (Attempt *Each : std::exchange(Pool, {}))
    (Taken.size() < Count && Builds.contains(buildOf(*Each)) ? Taken : Pool)
        .push_back(Each);
  return Taken;
}

void SingleEdits::sortOut(const Attempts &Batch) {
  for (Attempt *Each : Batch) {
    const Verdict &Out = Each->Out;
    // It is wanted again if the survivor that outranked it falls.
    if (Out.Result == Verdict::Untried)
      Pool.push_back(Each);
    if (!Out.Mends.empty() || Out.Pivotal)
      Responsive.insert({Each->What.Where.File, Each->What.Where.Line});
    if (Out.Result == Verdict::Undecided)
      Undecided.push_back(Each);
    if (Out.Result == Verdict::NeedsBuild)
      Unwoven.push_back(Each);
    if (Out.Presumed)
      Presumed.push_back(Each);
  }
}

bool SingleEdits::doubtsExcerpt() const {
  return !Presumed.empty() && !isClosing();
}

/// The right fix often runs longer than the failing run did.
Error SingleEdits::retry(size_t Count) {
  llvm::erase_if(Undecided, [&](const Attempt *Each) {
    // The fix in hand shows that the test can pass without the longest wait.
    const unsigned Most = isClosing() ? 1 : MaxRetries;
    return Each->Out.Result != Verdict::Undecided || Retries[Each] >= Most ||
           !couldLead(Each->promise());
  });
  std::ranges::stable_sort(Undecided, {}, [&](const Attempt *Each) {
    return std::pair(Retries[Each], -Each->promise());
  });
  const unsigned Level = Undecided.empty() ? 0 : Retries[Undecided.front()];
  Goal Longer = Aim;
  for (unsigned Step = 0; Step <= Level; ++Step)
    Longer.Budget *= BudgetStep;
  Attempts Again;
  for (Attempt *Each : ArrayRef(Undecided).take_front(Count))
    if (Retries[Each] == Level) {
      ++Retries[Each];
      Again.push_back(Each);
    }
  Longer.MaxRebuilds = Again.size();
  Longer.Shortcuts = reliesOnExcerpt();
  TRY(Context.Book.screen(Again, Longer, Context.Until));
  llvm::copy_if(Again, std::back_inserter(Presumed),
                [](const Attempt *Each) { return Each->Out.Presumed; });
  return Error::success();
}

/// The right fix may have to act before the excerpt starts.
Error SingleEdits::recheck(size_t Count) {
  if (!doubtsExcerpt())
    return Error::success();
  std::ranges::stable_sort(Presumed, std::greater<>(), &Attempt::promise);
  const Attempts Checked = ArrayRef(Presumed).take_front(
      llvm::divideCeil(Count, 1 + Context.Space.runCost(Aim.Failing.front())));
  Presumed.erase(Presumed.begin(), Presumed.begin() + Checked.size());
  Goal Whole = Aim;
  Whole.Budget *= BudgetStep;
  TRY(Context.Book.screen(Checked, Whole, Context.Until));
  if (llvm::any_of(Checked, [](const Attempt *Each) {
        return !Each->Out.Mends.empty();
      })) {
    TrustsExcerpt = false;
    llvm::append_range(Pool, std::exchange(Presumed, {}));
  }
  return Error::success();
}

unsigned SingleEdits::plainCostOf(const Attempt &Each) const {
  return Context.Space.rebuildCost(Each.What.Change) +
         Context.Space.runCost(Aim.Failing.front());
}

Error SingleEdits::rebuildUnwoven(unsigned Credit) {
  if (isClosing()) {
    Credit = std::min(Credit, ClosingCredit);
    ClosingCredit -= Credit;
  }
  RebuildCredit += Credit;
  llvm::erase_if(Unwoven, [&](const Attempt *Each) {
    const unsigned Cost = plainCostOf(*Each);
    const bool OutOfReach = isClosing() && Cost > RebuildCredit + ClosingCredit;
    // With a fix in hand, a costly build has to promise as much more.
    return Each->Out.Result != Verdict::NeedsBuild || OutOfReach ||
           !couldLead(Each->promise() / std::max(Cost / CheapBuild, 1.0));
  });
  std::ranges::stable_sort(Unwoven, std::greater<>(), &Attempt::promise);
  Attempts Chosen;
  for (Attempt *Each : Unwoven) {
    const unsigned Cost = plainCostOf(*Each);
    // A build of its own has to beat the many that one woven build would try.
    const bool Outranks =
        Pool.empty() || Each->promise() >= Pool.front()->promise() * Cost;
    if (Cost > RebuildCredit || !Outranks)
      continue;
    RebuildCredit -= Cost;
    Chosen.push_back(Each);
  }
  Goal Rebuilding = Aim;
  Rebuilding.MaxRebuilds = Chosen.size();
  TRY(Context.Book.screen(Chosen, Rebuilding, Context.Until));
  llvm::append_range(Undecided, Chosen);
  return Error::success();
}

Error SingleEdits::confirmLeader() {
  const auto Ranked =
      TRY(confirmBest(Context.Book, Wanted, 1, Context.ConfirmUntil));
  for (const Rivals &Group : Ranked) {
    const Attempt &Leader = Group.best();
    if ((Leader.Confirmed || Wanted == Verdict::Partial) &&
        llvm::is_contained(Leader.Out.Mends, Aim.Failing.front()))
      Best = std::max(
          {Best, weightOf(Leader), std::numeric_limits<double>::min()});
  }
  return Error::success();
}

Error SingleEdits::screen(const Attempts &Batch, bool MayRecall) {
  Goal Screening = Aim;
  Screening.Shortcuts = TrustsExcerpt;
  if (Wanted == Verdict::Passes)
    Screening.Memory = MayRecall ? Goal::StoreAndRecall : Goal::Store;
  if (StopsEarly)
    Screening.WantedAfter = [&](size_t Survivor) {
      return rivalsOf(*Batch[Survivor], Batch);
    };
  return Context.Book.screen(Batch, Screening, Context.Until);
}

Error SingleEdits::rescreenOldest() {
  const Attempts Batch = std::move(Recalled.front());
  Recalled.pop_front();
  for (Attempt *Stale : Batch)
    if (!Stale->Confirmed)
      Stale->Out = {};
  TRY(screen(Batch, /*MayRecall=*/false));
  sortOut(Batch);
  return Error::success();
}

/// What the tests depend on may have changed outside the tree, so an earlier
/// run's verdicts stand only beside a fix that is confirmed now. Otherwise they
/// are judged again: at once, or for a long search that had found nothing, in
/// turns with the rounds that it did not get to.
Error SingleEdits::screenOrRecall(const Attempts &Batch) {
  TRY(screen(Batch, /*MayRecall=*/true));
  const bool IsNew = llvm::none_of(
      Batch, [](const Attempt *Tried) { return Tried->Out.Recalled; });
  const std::vector<Rivals> Ranked = rankSurvivors(Context.Book.with(Wanted));
  if (!IsNew && !Ranked.empty() && !Ranked.front().best().Confirmed)
    TRY(Context.Book.confirm({&Ranked.front().best()}, Context.ConfirmUntil));
  const bool LeaderHolds =
      !Ranked.empty() && Ranked.front().best().Out.Result == Wanted;
  if (IsNew || LeaderHolds) {
    sortOut(Batch);
    return IsNew && !Recalled.empty() ? rescreenOldest() : Error::success();
  }
  Recalled.push_back(Batch);
  if (Round <= EarlyRounds || !Ranked.empty() ||
      !Context.Book.with(Verdict::Partial).empty())
    while (!Recalled.empty())
      TRY(rescreenOldest());
  return Error::success();
}

Expected<bool> SingleEdits::nextRound() {
  const RoundSize &Size =
      RoundSizes[std::min<size_t>(Round++, std::size(RoundSizes) - 1)];
  if (hasLinesLeft())
    widen(Size.NewLines);
  TRY(screenOrRecall(takeFromPool(Size.Candidates)));
  TRY(confirmLeader());
  TRY(rebuildUnwoven(Size.RebuildCredit));
  TRY(retry(Size.Retries));
  TRY(recheck(Size.Rechecks));
  TRY(confirmLeader());

  return !Context.Until.expired() &&
         (hasLinesLeft() || !Unwoven.empty() || !Undecided.empty() ||
          !Recalled.empty() || doubtsExcerpt() ||
          llvm::any_of(Pool, [&](const Attempt *Each) {
            return couldLead(Each->promise());
          }));
}

} // namespace repair
