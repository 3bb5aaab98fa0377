#include "search/Strategy.h"

#include "generate/Generator.h"
#include "search/History.h"
#include "search/Reverts.h"
#include "search/Siblings.h"
#include "search/evolution/Evolution.h"
#include "search/multi/Climb.h"
#include "search/multi/Spread.h"

namespace repair {
namespace {

/// Single edits have this many rounds to themselves.
constexpr unsigned OpeningRounds = 2;
/// How many rounds an ascent may have, with its handicap. A revert that works
/// leaves time only for a quick look for something that keeps the change.
constexpr unsigned ClimbDepth = 4, DepthAfterRevert = 1;
/// A round's builds take about as long as judging this many candidates.
constexpr size_t RoundOverhead = 500;

/// The search for one complete edit, and the climb through partial fixes. They
/// take turns by how many candidates each has judged, never by the clock.
class Schedule {
public:
  Schedule(const Toolkit &Kit, Findings &Found, History &Past)
      : Kit(Kit), Context(Kit.Context), Found(Found), Past(Past),
        Singles(Context, Context.Book.whole()) {
    for (const Part &Each : Kit.Reverts)
      Singles.seed(Each.What, Each.Suspicion);
  }

  Error run() {
    // Single edits are split among the shards; their combinations cannot be.
    const bool Climbs = Context.Opts.Shard == 1;
    TRY(singleRound());
    if (Climbs && Kit.Combines && !Singles.hasFix())
      TRY(Past.shrinkWholeRevert(Found));
    const unsigned Depth = Context.Opts.Exhaustive ? UINT_MAX
                           : Found.hasComplete()   ? DepthAfterRevert
                                                   : ClimbDepth;
    while (HasSingles && Rounds < OpeningRounds)
      TRY(singleRound());
    if (Climbs && !hasCompleteEdit() && !Context.Until.expired())
      TRY(takeTurns(Depth));
    while (HasSingles && Rounds < LastRound)
      TRY(singleRound());
    return Error::success();
  }

private:
  bool hasCompleteEdit() const {
    return llvm::any_of(
        Context.Book.with(Verdict::Passes), [&](const Attempt *Each) {
          return Each->Confirmed && Found.partsOf(*Each).size() == 1;
        });
  }

  Error singleRound() {
    ++Rounds;
    HasSingles = TRY(Singles.nextRound());
    return Error::success();
  }

  /// The better the climb explains the failures, the less is left for one edit
  /// to explain. A test that nothing mends must not use up the time limit.
  unsigned lastRoundFor(const Climb &Up) const {
    if (Context.Opts.Exhaustive || Context.Opts.Shards > 1 || hasCompleteEdit())
      return UINT_MAX;
    if (Found.hasComplete())
      return Up.mayShareCause() ? 4 : 3;
    if (Up.hasFoothold())
      return Up.mayShareCause() ? 6 : 3;
    return UINT_MAX;
  }

  Error takeTurns(unsigned Depth) {
    if (!Kit.Combines && Context.Book.whole().Failing.size() == 1)
      return Error::success();
    Climb Up(Kit, Found);
    auto Share = [&] { return Up.hasFoothold() ? 8 : 0.5; };
    // What the climb has judged beyond its share. It makes up for the opening.
    double Lead = -(Context.Book.stats().Candidates / Share());
    bool HasRoutes = true;
    while (!hasCompleteEdit()) {
      LastRound = lastRoundFor(Up);
      const bool MaySingle = HasSingles && Rounds < LastRound;
      if (!HasRoutes && !MaySingle)
        break;
      const bool Climbs = HasRoutes && (Lead <= 0 || !MaySingle);
      const size_t Before = Context.Book.stats().Candidates;
      if (Climbs)
        HasRoutes = TRY(Up.nextRound(Depth));
      else
        TRY(singleRound());
      const double Work =
          RoundOverhead + Context.Book.stats().Candidates - Before;
      Lead += Climbs ? Work / Share() : -Work;
      // A round of single edits may give it a new lead.
      HasRoutes |= !Climbs;
    }
    LastRound = lastRoundFor(Up);
    return Error::success();
  }

  const Toolkit &Kit;
  SearchContext &Context;
  Findings &Found;
  History &Past;
  SingleEdits Singles;
  unsigned Rounds = 0, LastRound = UINT_MAX;
  bool HasSingles = true;
};

Error searchByPatterns(SearchContext &Context, Findings &Found,
                       CodeIndex &Index) {
  const Options &Opts = Context.Opts;
  const std::vector<std::string> Chosen = TRY(selectPatterns(Opts.Patterns));
  const bool Combines = Opts.Strategy == Search::Auto;
  const bool Siblings = llvm::is_contained(Chosen, SiblingsPattern);
  History Past(Context);
  if (llvm::is_contained(Chosen, RevertPattern))
    Past.read();
  const Toolkit Kit{Context, Index, Past.smallReverts(), Combines,
                    Combines && Siblings};
  TRY(Schedule(Kit, Found, Past).run());
  Found.settle();
  Past.labelSurvivors();
  if (Siblings && Opts.At.empty())
    TRY(spreadBestFix(Context, Found, Index));
  return Error::success();
}

} // namespace

Error search(SearchContext &Context) {
  Findings Found(Context);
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
