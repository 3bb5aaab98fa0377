#include "search/Strategy.h"

#include "change/Blame.h"
#include "search/Seeds.h"
#include "search/evolution/Evolution.h"
#include "search/multi/MultiEditSearch.h"
#include "search/multi/SiblingSearch.h"
#include "llvm/ADT/ScopeExit.h"

namespace repair {
namespace {

/// Single edits have this many rounds to themselves, whatever those cost.
constexpr unsigned OpeningRounds = 2;
/// How many rounds a per-test search may have, with its handicap. A revert that
/// works leaves time only for a quick look for something that keeps the change.
constexpr unsigned MultiEditDepth = 4, DepthAfterRevert = 1;
/// With a known culprit, later rounds are on lines that are not to blame.
constexpr unsigned RoundsAfterRevert = 2, RoundsNearCulprit = 3;

/// Few fixes are found after the opening, so the search then gets multiples of
/// this much effort, or of an eighth of a clean build if that is more.
constexpr double LeastAllowance = 60;
/// Those for single edits: with a fix in hand, and where some edit or forced
/// condition has fixed a test. Otherwise they get one.
constexpr double ShareAfterFix = 0.5, ShareAfterResponse = 2.5;

/// The search for one complete edit, and the multi-edit search through partial
/// fixes. They take turns, and end, by the effort that each has spent.
class SearchScheduler {
public:
  SearchScheduler(const MultiEditContext &Shared, CombinedFixes &Found)
      : Shared(Shared), Context(Shared.Context), Found(Found),
        Work(*Context.Work), Singles(Context),
        Allowance(
            stopsEarly(Context.Opts)
                ? std::max(LeastAllowance, Context.Space.cleanBuildCost() / 8.0)
                : Effort::Unbounded) {
    Singles.coverPlateaus();
    for (const PatchPart &Part : Shared.Seeds)
      Singles.seed(Part, Part.Suspicion);
  }

  Error run() {
    // Single edits are split among the shards; their combinations cannot be.
    const bool Combining = Context.Opts.Shard == 1;
    do
      TRY(singleRound());
    while (HasSingles && Rounds < OpeningRounds);
    if (!Singles.hasFix() || !stopsEarly(Context.Opts))
      TRY(askCostlySources());
    const unsigned Depth = Context.Opts.Exhaustive ? UINT_MAX
                           : Singles.hasFix()      ? DepthAfterRevert
                                                   : MultiEditDepth;
    // Beside a revert, only several slips are worth looking for.
    const bool MayNeedSeveral = !Singles.hasFix() || Context.Opts.Exhaustive ||
                                Context.Store.whole().Failing.size() > 1;
    if (Combining && MayNeedSeveral && !hasCompleteEdit() &&
        !Context.Until.expired())
      TRY(takeTurns(Depth));
    while (HasSingles && Rounds < LastRound)
      TRY(singleRound());
    if (stopsEarly(Context.Opts) && !Context.Until.expired() &&
        !Singles.hasFix() && !Found.hasComplete() && !Singles.hasTriedAll())
      Context.Status.note("the edits that are left are unlikely, so the search "
                          "for one ends; --exhaustive goes on");
    return Error::success();
  }

private:
  bool hasCompleteEdit() const {
    return llvm::any_of(Context.Store.with(Verdict::Passes),
                        [&](const CandidateRecord *Record) {
                          return Record->Confirmed && !Record->Base.mayUndo() &&
                                 Found.partsOf(*Record).size() == 1;
                        });
  }

  unsigned roundsForTheChange() const {
    const change::Blame *Known = Context.Space.request().Blamed;
    if (!Known || Context.Opts.Exhaustive || hasCompleteEdit())
      return UINT_MAX;
    if (Singles.hasFix())
      return RoundsAfterRevert;
    return Known->Tests.size() == Context.Store.whole().Failing.size()
               ? RoundsNearCulprit
               : UINT_MAX;
  }

  Error askCostlySources() {
    const PatchParts Seeds = TRY(proposeSeeds(Context, /*Costly=*/true));
    for (const PatchPart &Part : Seeds)
      Singles.seed(Part, Part.Suspicion);
    return Seeds.empty() ? Error::success() : singleRound();
  }

  Error singleRound() {
    if (hasCompleteEdit())
      ForSingles = std::min(ForSingles, ShareAfterFix * Allowance);
    if (++Rounds > OpeningRounds)
      ForSingles = std::min(
          ForSingles,
          Allowance * (Singles.hasResponse() ? ShareAfterResponse : 1));
    Work.allow(ForSingles);
    const bool HadFix = Singles.hasFix();
    HasSingles = TRY(Singles.nextRound()) && Rounds < roundsForTheChange();
    ForSingles = Work.left();
    // A new fix still has to meet its rivals.
    if (Singles.hasFix() != HadFix)
      ForSingles = std::max(ForSingles, ShareAfterFix * Allowance);
    else
      HasSingles = HasSingles && Work.paysForRound();
    return Error::success();
  }

  /// The better the multi-edit search explains the failures, the less is left
  /// for one edit to explain. A test that nothing fixes must not use up the
  /// time limit.
  unsigned lastRoundFor(const MultiEditSearch &Multi) const {
    if (!stopsEarly(Context.Opts) || hasCompleteEdit())
      return UINT_MAX;
    if (Found.hasComplete())
      return Multi.mayShareCause() ? 4 : 3;
    if (Multi.hasPartialFix())
      return Multi.mayShareCause() ? 6 : 3;
    return UINT_MAX;
  }

  Error takeTurns(unsigned Depth) {
    if (!Shared.Combines && Context.Store.whole().Failing.size() == 1)
      return Error::success();
    MultiEditSearch Multi(Shared, Found);
    auto Share = [&] { return Multi.hasPartialFix() ? 8 : 0.5; };
    // What the multi-edit search has spent beyond its share. Where several
    // tests fail, it makes up for the opening.
    double Lead =
        Context.Store.whole().Failing.size() > 1 ? -Work.spent() / Share() : 0;
    double SpentOnMulti = 0;
    bool HasBranches = true;
    while (!hasCompleteEdit()) {
      LastRound = lastRoundFor(Multi);
      const bool MaySingle = HasSingles && Rounds < LastRound;
      if (!HasBranches && !MaySingle)
        break;
      const bool Combining = HasBranches && (Lead <= 0 || !MaySingle);
      const double Before = Work.spent();
      if (Combining) {
        Work.allow(Multi.promise() * Allowance - SpentOnMulti);
        HasBranches = TRY(Multi.nextRound(Depth));
      } else {
        TRY(singleRound());
      }
      const double Turn = Work.spent() - Before;
      SpentOnMulti += Combining ? Turn : 0;
      Lead += Combining ? Turn / Share() : -Turn;
      // A round of single edits may give it a new lead.
      HasBranches |= !Combining;
    }
    LastRound = lastRoundFor(Multi);
    return Error::success();
  }

  const MultiEditContext &Shared;
  SearchContext &Context;
  CombinedFixes &Found;
  Effort &Work;
  SingleEdits Singles;
  const double Allowance;
  double ForSingles = Effort::Unbounded;
  unsigned Rounds = 0, LastRound = UINT_MAX;
  bool HasSingles = true;
};

Error searchByPatterns(SearchContext &Context, CombinedFixes &Found,
                       CodeIndex &Index) {
  const PatchParts Seeds = TRY(proposeSeeds(Context));
  const MultiEditContext Shared{Context, Index, Seeds,
                                Context.Opts.Strategy == Search::Auto};
  Context.Store.onScreened([&](ArrayRef<Patch> Patches,
                               ArrayRef<Verdict> Verdicts,
                               const TestGoal &Goal) {
    Context.Work->add(effortOf(Context.Space, Patches, Verdicts, Goal),
                      Patches.size());
    Context.Status.detail(
        format("effort so far: {0:f0}", Context.Work->spent()));
  });
  const auto StopCounting =
      llvm::make_scope_exit([&] { Context.Store.onScreened(nullptr); });
  TRY(SearchScheduler(Shared, Found).run());
  Found.settle();
  if (Context.Opts.At.empty())
    TRY(propagateBestFix(Context, Found));
  return Error::success();
}

} // namespace

std::vector<Suspect> asProbabilities(ArrayRef<Suspect> Suspects) {
  double Total = 0;
  for (const Suspect &Line : Suspects)
    Total += Line.Score;
  std::vector<Suspect> Scaled = Suspects;
  for (Suspect &Line : Scaled)
    Line.Score /= Total > 0 ? Total : 1;
  return Scaled;
}

Error search(SearchContext &Context) {
  CombinedFixes Found(Context);
  CodeIndex Index(Context.Space.sources());
  const Search Strategy = Context.Opts.Strategy;
  if (Strategy == Search::Auto || Strategy == Search::Patterns)
    return searchByPatterns(Context, Found, Index);
  TRY(Strategy == Search::GenProg ? searchGenProg(Context, Found)
                                  : searchGi(Context, Found, Index));
  Found.settle();
  return Error::success();
}

} // namespace repair
