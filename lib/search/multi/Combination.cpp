#include "search/multi/Combination.h"

#include "localize/coverage/Trace.h"
#include "llvm/ADT/StringSet.h"
#include <cmath>
#include <set>

namespace repair {

PatchPart::PatchPart(Candidate Proposed, double Suspicion)
    : Candidate(std::move(Proposed)), Suspicion(Suspicion),
      Weight(weightOf(CandidateRecord{*this, Suspicion})), Mistake(Message) {}

std::optional<Patch> patchOf(ArrayRef<PatchPart> Edits) {
  std::vector<Edit> All;
  for (const PatchPart &Part : Edits)
    for (const Edit &Next : Part.Change)
      if (!StringRef(Next.Text).ltrim().starts_with("#include") ||
          !llvm::is_contained(All, Next))
        All.push_back(Next);
  return makePatch(std::move(All));
}

double jointWeight(ArrayRef<PatchPart> Edits) {
  double Product = 1;
  llvm::StringSet<> Mistakes;
  // Who made a mistake once is likely to have made it again.
  for (const PatchPart &Part : Edits)
    Product *= Mistakes.insert(Part.Mistake).second ? Part.Weight
                                                    : std::sqrt(Part.Weight);
  return Product;
}

PatchParts stacked(ArrayRef<PatchPart> Base, const PatchPart &Top) {
  PatchParts Result;
  for (const PatchPart &Part : Base)
    if (Part != Top && combine(Part.Change, Top.Change))
      Result.push_back(Part);
  Result.push_back(Top);
  return Result;
}

Expected<std::vector<Verdict>> probeAll(SearchContext &Context,
                                        ArrayRef<PatchParts> All,
                                        const TestGoal &Goal) {
  std::vector<Patch> Patches;
  std::map<Patch, size_t> Known;
  std::vector<std::optional<size_t>> Places;
  for (const PatchParts &Edits : All) {
    const std::optional<Patch> Change = patchOf(Edits);
    Places.emplace_back();
    if (!Change || Change->empty() ||
        !llvm::all_of(Edits, [&](const PatchPart &Part) {
          return Context.Space.mayEdit(Part);
        }))
      continue;
    const auto [Found, IsNew] = Known.try_emplace(*Change, Patches.size());
    if (IsNew)
      Patches.push_back(*Change);
    Places.back() = Found->second;
  }
  const auto Judged = TRY(Context.Store.probe(Patches, Goal, Context.Until));
  std::vector<Verdict> Verdicts;
  Verdicts.reserve(All.size());
  for (const std::optional<size_t> &Place : Places)
    Verdicts.push_back(Place ? Judged[*Place] : Verdict{Verdict::Fails});
  return Verdicts;
}

static std::vector<PatchParts> editsOfEach(ArrayRef<Combination> All) {
  std::vector<PatchParts> Edits;
  for (const Combination &Combined : All)
    Edits.push_back(Combined.Edits);
  return Edits;
}

Expected<Combinations> assess(SearchContext &Context, Combinations All,
                              size_t Least) {
  // Each test runs alone here, and those that hang take their whole budget.
  constexpr unsigned SweepBudget = 4;
  constexpr size_t Rebuilds = 6;
  const TestGoal &Whole = Context.Store.whole();
  std::set<std::optional<Patch>> Seen;
  llvm::erase_if(All, [&](const Combination &Combined) {
    return !Seen.insert(patchOf(Combined.Edits)).second;
  });

  const auto Fixing = TRY(probeAll(Context, editsOfEach(All),
                                   {.Failing = Whole.Failing,
                                    .EveryTest = true,
                                    .Budget = SweepBudget,
                                    .MaxRebuilds = Rebuilds}));
  for (auto [Combined, Validation] : llvm::zip(All, Fixing)) {
    llvm::append_range(Combined.Validation.Fixed, Validation.Fixed);
    sortUnique(Combined.Validation.Fixed);
  }
  llvm::erase_if(All, [&](const Combination &Combined) {
    return Combined.Validation.Fixed.size() < std::max<size_t>(Least, 1);
  });
  std::ranges::stable_sort(All, std::greater<>(),
                           [](const Combination &Combined) {
                             return std::pair(Combined.Validation.Fixed.size(),
                                              jointWeight(Combined.Edits));
                           });

  const auto Keeping = TRY(probeAll(Context, editsOfEach(All),
                                    {.Passing = Whole.Passing,
                                     .Budget = SweepBudget,
                                     .MaxRebuilds = Rebuilds}));
  for (auto [Combined, Validation] : llvm::zip(All, Keeping)) {
    Combined.Validation.Broken = Validation.Broken;
    Combined.Validation.Rebuilt = Validation.Rebuilt;
    if (Validation.survives())
      Combined.Validation.Result = resultOf(Combined.Validation, Whole);
    else if (Validation.Result != Verdict::Untried)
      Combined.Validation.Result = Validation.Result;
  }
  std::ranges::stable_partition(All, [](const Combination &Combined) {
    return Combined.Validation.survives();
  });
  return All;
}

} // namespace repair
