#include "search/multi/Climb.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

namespace repair {

static constexpr size_t MostTargets = 7, RivalFootholds = 2, MostSwaps = 24;
/// For each foothold.
static constexpr unsigned MostHeadwayRoutes = 10;
/// How many runs of failing tests one comparison of leads may take.
static constexpr size_t ComparisonRuns = 2'000, FewestLeads = 8;

Climb::Climb(const Toolkit &Kit, Findings &Found) : Kit(Kit), Found(Found) {
  const SearchSpace &Space = Kit.Context.Space;
  const std::vector<TestId> &Failing = Kit.Context.Book.whole().Failing;
  const std::vector<Suspect> Suspects = Space.suspects(Failing);
  Reached = linesOfSuspects(Suspects);
  for (TestId Id : Failing)
    Runs[Id];
  for (auto [Rank, Each] : llvm::enumerate(Suspects))
    for (TestId Id : Space.testsAt(Each.Where).value_or(Failing))
      if (const auto Test = Runs.find(Id); Test != Runs.end())
        Test->second.push_back(Rank);
  plan({});
}

bool Climb::mayShareCause() const {
  return llvm::any_of(Best.Edits, [&](const Part &Each) {
    const auto Tests = Kit.Context.Space.testsAt(Each.What.Where);
    return !Tests || llvm::all_of(llvm::make_first_range(Runs), [&](TestId Id) {
      return llvm::binary_search(*Tests, Id);
    });
  });
}

static double sharedShare(ArrayRef<unsigned> A, ArrayRef<unsigned> B) {
  std::vector<unsigned> Both;
  std::ranges::set_intersection(A, B, std::back_inserter(Both));
  return (1.0 + Both.size()) / (1.0 + A.size() + B.size() - Both.size());
}

/// A test that runs little code is the likeliest to meet one fault only. Tests
/// that run the same code are likely to share a cause, so after the first come
/// those that are least like the ones before.
std::vector<TestId> Climb::targets() const {
  auto SpentOn = [&](TestId Id) {
    return Spent.contains(Id) ? Spent.at(Id) : 0;
  };
  std::vector<std::pair<TestId, double>> Left;
  for (TestId Id : Kit.Context.Book.whole().Failing)
    if (!llvm::binary_search(Best.Out.Mends, Id))
      Left.emplace_back(Id, 0);
  std::vector<TestId> Chosen;
  while (!Left.empty() && Chosen.size() < MostTargets) {
    const auto Next = std::ranges::min_element(Left, {}, [&](const auto &Each) {
      const auto [Id, Likeness] = Each;
      return std::tuple(SpentOn(Id), Likeness > 0.5, Likeness > 0.9,
                        Runs.at(Id).size());
    });
    Chosen.push_back(Next->first);
    Left.erase(Next);
    for (auto &[Id, Likeness] : Left)
      Likeness =
          std::max(Likeness, sharedShare(Runs.at(Id), Runs.at(Chosen.back())));
  }
  return Chosen;
}

void Climb::plan(ArrayRef<Combination> Rivals) {
  constexpr unsigned RivalHandicap = 2;
  Routes.clear();
  HeadwayRoutes = 0;
  const std::vector<TestId> Targets = targets();
  for (auto [Index, Id] : llvm::enumerate(Targets))
    Routes.push_back({Best, Id, llvm::Log2_64(Index + 1)});
  // The foothold may mend its tests by luck, and spoil what comes after.
  for (const Combination &Each : Rivals.take_front(RivalFootholds))
    if (!Targets.empty() && !llvm::is_contained(Each.Out.Mends, Targets[0]))
      Routes.push_back({Each, Targets.front(), RivalHandicap});
}

/// The search for a complete edit drops one that mends only the first test.
Expected<Combinations> Climb::harvest() {
  constexpr size_t Most = 400, Rebuilds = 2;
  Ledger &Book = Kit.Context.Book;
  const TestId First = Book.whole().Failing.front();
  Attempts Mending;
  if (!llvm::binary_search(Best.Out.Mends, First))
    for (Verdict::Kind Result :
         {Verdict::Partial, Verdict::Fails, Verdict::Undecided})
      for (Attempt *Each : Book.with(Result))
        if (Mending.size() < Most && Each->Out.Breaks.empty() &&
            llvm::is_contained(Each->Out.Mends, First) &&
            Harvested.insert(Each).second)
          Mending.push_back(Each);
  std::ranges::stable_sort(Mending, std::greater<>(),
                           [](const Attempt *Each) { return weightOf(*Each); });
  std::vector<Parts> Trials;
  for (const Attempt *Each : Mending)
    Trials.push_back(stacked(Best.Edits, Part(*Each)));
  Goal Aim{{First}, Book.whole().Passing};
  Aim.MaxRebuilds = Rebuilds;
  const auto Verdicts = TRY(probeAll(Kit.Context, Trials, Aim));
  Combinations Leads;
  for (auto [Edits, Out] : llvm::zip(Trials, Verdicts))
    if (Out.survives())
      Leads.push_back({std::move(Edits)});
  return Leads;
}

/// The best with earlier choices made otherwise, and the best few with the
/// siblings of their latest edit.
Combinations Climb::variationsOf(ArrayRef<Combination> Ranked) const {
  constexpr size_t WithSiblings = 4;
  Combinations All;
  const Parts &Leader = Ranked.front().Edits;
  for (const Swap &Each : Swaps) {
    Parts Edits = Leader;
    llvm::erase_if(Edits, [&](const Part &One) {
      return llvm::is_contained(Each.Out, One);
    });
    if (Edits.size() + Each.Out.size() != Leader.size())
      continue;
    for (const Part &One : Each.In)
      Edits = stacked(Edits, One);
    All.push_back({std::move(Edits)});
  }
  if (!Kit.TriesSiblings || Ranked.front().Out.Result == Verdict::Passes)
    return All;
  for (const Combination &Each : Ranked.take_front(WithSiblings))
    if (const auto Family = withSiblings(Kit, Each.Edits.back(), Reached)) {
      All.push_back({Each.Edits});
      for (const Part &One : ArrayRef(*Family).drop_front())
        All.back().Edits = stacked(All.back().Edits, One);
    }
  return All;
}

void Climb::rememberSwaps(ArrayRef<Combination> Ranked) {
  constexpr size_t PerStep = 6;
  auto Without = [](Parts Edits, const Parts &Others) {
    llvm::erase_if(Edits, [&](const Part &One) {
      return llvm::is_contained(Others, One);
    });
    return Edits;
  };
  for (const Combination &Each : Ranked.take_front(PerStep)) {
    Swap Made{Without(Best.Edits, Each.Edits), Without(Each.Edits, Best.Edits)};
    if (!Made.Out.empty() && !Made.In.empty() && Swaps.size() < MostSwaps)
      Swaps.push_back(std::move(Made));
  }
}

/// Makes the best of the leads the foothold, if it mends more.
Expected<bool> Climb::advance(Combinations Leads) {
  auto Assess = [&](Combinations All) -> Expected<Combinations> {
    All.resize(std::min(All.size(),
                        std::max(FewestLeads, ComparisonRuns / Runs.size())));
    All = TRY(assess(Kit.Context, std::move(All), Best.Out.Mends.size() + 1));
    llvm::erase_if(
        All, [](const Combination &Each) { return !Each.Out.survives(); });
    return All;
  };
  Combinations Ranked = TRY(Assess(std::move(Leads)));
  if (Ranked.empty())
    return false;
  if (Kit.Combines)
    llvm::append_range(Ranked, TRY(Assess(variationsOf(Ranked))));
  std::ranges::stable_sort(
      Ranked, std::greater<>(), [](const Combination &Each) {
        return std::pair(Each.Out.Mends.size(), jointWeight(Each.Edits));
      });

  std::optional<Combination> Taken = TRY(Found.offer(Ranked));
  if (!Taken)
    return false;
  Best = std::move(*Taken);
  rememberSwaps(Ranked);
  plan(ArrayRef(Ranked).drop_front());
  if (!Kit.Combines)
    Routes.clear();
  return true;
}

/// The first goes next, so that a test with many faults is mended depth first.
Error Climb::followHeadway(Route &From) {
  if (!Kit.Combines || HeadwayRoutes >= MostHeadwayRoutes)
    return Error::success();
  unsigned Cost = From.Cost - 1;
  for (Combination &Each : TRY(From.Search->headway())) {
    Routes.push_front({std::move(Each), From.Target, Cost++});
    ++HeadwayRoutes;
  }
  return Error::success();
}

Expected<bool> Climb::nextRound(unsigned Depth) {
  if (Kit.Context.Until.expired() || (hasFoothold() && Routes.empty()))
    return false;
  if (TRY(advance(TRY(harvest()))))
    return true;
  const auto Next = std::ranges::min_element(Routes, {}, &Route::Cost);
  if (Next == Routes.end() || Next->Cost >= Depth)
    return false;

  if (!Next->Search)
    Next->Search = std::make_unique<Ascent>(Kit, Next->Base, Next->Target);
  ++Next->Cost;
  Kit.Context.Status.detail(
      format("looking for what mends {0}, on top of {1} edits",
             Kit.Context.Space.nameOf(Next->Target), Next->Base.Edits.size()));
  if (TRY(advance(TRY(Next->Search->nextRound()))))
    return true;
  ++Spent[Next->Target];
  TRY(followHeadway(*Next));
  if (Next->Search->isExhausted())
    Routes.erase(Next);
  return true;
}

} // namespace repair
