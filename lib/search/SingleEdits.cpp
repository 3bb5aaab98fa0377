#include "search/SingleEdits.h"

#include "search/Confirm.h"
#include "llvm/Support/xxhash.h"

namespace repair {
namespace {

struct RoundSize {
  size_t NewLines, Candidates, Retries;
  /// For plain builds, in the units of `SearchSpace::rebuildCost`.
  unsigned RebuildCredit;
};

/// Each round pays for a build, so they grow. The last repeats.
constexpr RoundSize RoundSizes[] = {{24, 1'000, 16, 16},
                                    {40, 4'000, 32, 48},
                                    {80, 12'000, 64, 96},
                                    {120, 24'000, 128, 192}};

/// Candidates this many times less promising than the best fix are still tried:
/// whether they pass bears on how sure we are.
constexpr double RivalRange = 30;
/// Few candidates have a higher prior.
constexpr double HighPrior = 0.1;
/// A line where some edit mends a test is this much likelier to hold the fault.
constexpr double ResponseBoost = 8;
/// In the units of `SearchSpace::rebuildCost`.
constexpr double CheapBuild = 8;
/// What each retry multiplies the budget by, and how many there are.
constexpr unsigned BudgetStep = 16, MaxRetries = 2;

} // namespace

SingleEdits::SingleEdits(SearchContext &Context, Goal Aim)
    : Context(Context), Aim(std::move(Aim)),
      Wanted(this->Aim.Failing.size() < Context.Book.whole().Failing.size()
                 ? Verdict::Partial
                 : Verdict::Passes),
      StopsEarly(!Context.Opts.Exhaustive && Context.Opts.Shards == 1),
      Suspects(Context.Space.suspects(this->Aim.Failing)) {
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
  // By the edit and not by the suspect, as two lines can propose one patch.
  const Edit &Last = What.Change.back();
  const unsigned Line = cantFail(Context.Space.sources().get(Last.File))
                            ->Index.lineOf(Last.Offset);
  return (llvm::xxh3_64bits(Last.File) + Line) % Opts.Shards == Opts.Shard - 1;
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

Attempts SingleEdits::everyCandidate() {
  widen(Suspects.size());
  return takeFromPool(Pool.size());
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

Attempts SingleEdits::takeFromPool(size_t Count) {
  llvm::erase_if(Pool, [&](const Attempt *Each) {
    return !couldLead(Each->promise() * RivalRange);
  });
  std::vector<std::pair<double, Attempt *>> Order;
  for (Attempt *Each : Pool) {
    const Location &Where = Each->What.Where;
    const bool Responds = Responsive.contains({Where.File, Where.Line});
    Order.emplace_back(-Each->promise() * (Responds ? ResponseBoost : 1), Each);
  }
  llvm::stable_sort(Order, llvm::less_first());
  llvm::copy(llvm::make_second_range(Order), Pool.begin());
  Attempts Taken = std::exchange(Seeds, {});
  const auto End = Pool.begin() + std::min(Count, Pool.size());
  Taken.insert(Taken.end(), Pool.begin(), End);
  Pool.erase(Pool.begin(), End);
  return Taken;
}

/// The right fix often runs longer than the failing run did.
Error SingleEdits::retryUndecided(size_t Count) {
  llvm::erase_if(Undecided, [&](const Attempt *Each) {
    return Each->Out.Result != Verdict::Undecided ||
           Retries[Each] == MaxRetries || !couldLead(Each->promise());
  });
  std::ranges::stable_sort(Undecided, {}, [&](const Attempt *Each) {
    return std::pair(Retries[Each], -Each->promise());
  });
  if (Undecided.empty())
    return Error::success();
  const unsigned Level = Retries[Undecided.front()];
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
  return Context.Book.screen(Again, Longer, Context.Until);
}

Error SingleEdits::rebuildUnwoven(unsigned Credit) {
  RebuildCredit += Credit;
  llvm::erase_if(Unwoven, [&](const Attempt *Each) {
    // With a fix in hand, a costly build has to promise as much more.
    const double Builds =
        Context.Space.rebuildCost(Each->What.Change) / CheapBuild;
    return Each->Out.Result != Verdict::NeedsBuild ||
           !couldLead(Each->promise() / std::max(Builds, 1.0));
  });
  std::ranges::stable_sort(Unwoven, std::greater<>(), &Attempt::promise);
  Attempts Chosen;
  for (Attempt *Each : Unwoven) {
    const unsigned Cost = Context.Space.rebuildCost(Each->What.Change);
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

Expected<bool> SingleEdits::nextRound() {
  const RoundSize &Size =
      RoundSizes[std::min<size_t>(Round++, std::size(RoundSizes) - 1)];
  if (hasLinesLeft())
    widen(Size.NewLines);
  const Attempts Batch = takeFromPool(Size.Candidates);
  Goal Screening = Aim;
  if (StopsEarly)
    Screening.WantedAfter = [&](size_t Survivor) {
      return rivalsOf(*Batch[Survivor], Batch);
    };
  TRY(Context.Book.screen(Batch, Screening, Context.Until));
  for (Attempt *Each : Batch) {
    // It is wanted again if the survivor that outranked it falls.
    if (Each->Out.Result == Verdict::Untried)
      Pool.push_back(Each);
    if (!Each->Out.Mends.empty())
      Responsive.insert({Each->What.Where.File, Each->What.Where.Line});
    if (Each->Out.Result == Verdict::Undecided)
      Undecided.push_back(Each);
    if (Each->Out.Result == Verdict::NeedsBuild)
      Unwoven.push_back(Each);
  }
  TRY(confirmLeader());
  TRY(rebuildUnwoven(Size.RebuildCredit));
  TRY(retryUndecided(Size.Retries));
  TRY(confirmLeader());

  return !Context.Until.expired() &&
         (hasLinesLeft() || !Unwoven.empty() || !Undecided.empty() ||
          llvm::any_of(Pool, [&](const Attempt *Each) {
            return couldLead(Each->promise());
          }));
}

} // namespace repair
