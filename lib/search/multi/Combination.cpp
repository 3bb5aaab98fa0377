#include "search/multi/Combination.h"

#include "localize/coverage/Trace.h"
#include "llvm/ADT/StringSet.h"
#include <cmath>
#include <set>

namespace repair {

Part::Part(Candidate What, double Suspicion)
    : What(std::move(What)), Suspicion(Suspicion),
      Weight(weightOf(Attempt{this->What, Suspicion})),
      Mistake(this->What.Message) {}

std::optional<Patch> patchOf(ArrayRef<Part> Edits) {
  std::vector<Edit> All;
  for (const Part &Each : Edits)
    for (const Edit &Next : Each.What.Change)
      if (!StringRef(Next.Text).ltrim().starts_with("#include") ||
          !llvm::is_contained(All, Next))
        All.push_back(Next);
  return makePatch(std::move(All));
}

double jointWeight(ArrayRef<Part> Edits) {
  double Product = 1;
  llvm::StringSet<> Made;
  // Who made a mistake once is likely to have made it again.
  for (const Part &Each : Edits)
    Product *=
        Made.insert(Each.Mistake).second ? Each.Weight : std::sqrt(Each.Weight);
  return Product;
}

Parts stacked(ArrayRef<Part> Base, const Part &Top) {
  Parts Result;
  for (const Part &Each : Base)
    if (Each != Top && combine(Each.What.Change, Top.What.Change))
      Result.push_back(Each);
  Result.push_back(Top);
  return Result;
}

Expected<std::vector<Verdict>> probeAll(SearchContext &Context,
                                        ArrayRef<Parts> All, const Goal &Aim) {
  std::vector<Patch> Patches;
  std::map<Patch, size_t> Known;
  std::vector<std::optional<size_t>> Places;
  for (const Parts &Edits : All) {
    const std::optional<Patch> Change = patchOf(Edits);
    Places.emplace_back();
    if (!Change || Change->empty() ||
        !llvm::all_of(Edits, [&](const Part &Each) {
          return Context.Space.mayEdit(Each.What);
        }))
      continue;
    const auto [Found, IsNew] = Known.try_emplace(*Change, Patches.size());
    if (IsNew)
      Patches.push_back(*Change);
    Places.back() = Found->second;
  }
  const auto Judged = TRY(Context.Book.probe(Patches, Aim, Context.Until));
  std::vector<Verdict> Verdicts;
  Verdicts.reserve(All.size());
  for (const std::optional<size_t> &Place : Places)
    Verdicts.push_back(Place ? Judged[*Place] : Verdict{Verdict::Fails});
  return Verdicts;
}

static std::vector<Parts> editsOfEach(ArrayRef<Combination> All) {
  std::vector<Parts> Edits;
  for (const Combination &Each : All)
    Edits.push_back(Each.Edits);
  return Edits;
}

Expected<Combinations> assess(SearchContext &Context, Combinations All,
                              size_t Least) {
  // Each test runs alone here, and those that hang take their whole budget.
  constexpr unsigned SweepBudget = 4;
  constexpr size_t Rebuilds = 6;
  const Goal &Whole = Context.Book.whole();
  std::set<std::optional<Patch>> Seen;
  llvm::erase_if(All, [&](const Combination &Each) {
    return !Seen.insert(patchOf(Each.Edits)).second;
  });

  const auto Mending = TRY(probeAll(Context, editsOfEach(All),
                                    {.Failing = Whole.Failing,
                                     .EveryTest = true,
                                     .Budget = SweepBudget,
                                     .MaxRebuilds = Rebuilds}));
  for (auto [Each, Out] : llvm::zip(All, Mending)) {
    llvm::append_range(Each.Out.Mends, Out.Mends);
    sortUnique(Each.Out.Mends);
  }
  llvm::erase_if(All, [&](const Combination &Each) {
    return Each.Out.Mends.size() < std::max<size_t>(Least, 1);
  });
  std::ranges::stable_sort(All, std::greater<>(), [](const Combination &Each) {
    return std::pair(Each.Out.Mends.size(), jointWeight(Each.Edits));
  });

  const auto Keeping = TRY(probeAll(Context, editsOfEach(All),
                                    {.Passing = Whole.Passing,
                                     .Budget = SweepBudget,
                                     .MaxRebuilds = Rebuilds}));
  for (auto [Each, Out] : llvm::zip(All, Keeping)) {
    Each.Out.Breaks = Out.Breaks;
    Each.Out.Rebuilt = Out.Rebuilt;
    if (Out.survives())
      Each.Out.Result = resultOf(Each.Out, Whole);
    else if (Out.Result != Verdict::Untried)
      Each.Out.Result = Out.Result;
  }
  std::ranges::stable_partition(
      All, [](const Combination &Each) { return Each.Out.survives(); });
  return All;
}

} // namespace repair
