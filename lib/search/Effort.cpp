#include "search/Effort.h"

#include "core/Cost.h"
#include "core/Counter.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace repair {

static Counter NumOutOfEffort("search.out-of-effort");

static double schemaEffort(const SearchSpace &Space, ArrayRef<Patch> Patches,
                           ArrayRef<Verdict> Verdicts) {
  // Against the project's own compile, which has debug information.
  constexpr double Bare = 0.25, EachVariant = 1.0 / 4000;
  std::map<SearchSpace::BuildKey, size_t> Variants;
  for (auto [Change, Validation] : llvm::zip(Patches, Verdicts)) {
    if (Change.empty() || Validation.Rebuilt ||
        Validation.Result == Verdict::NeedsBuild)
      continue;
    const Edit &Last = Change.back();
    if (const auto File = expectedToOptional(Space.sources().get(Last.File)))
      ++Variants[Space.schemaBuildOf(
          {Last.File, (*File)->Index.lineOf(Last.Offset)})];
  }
  double Work = 0;
  for (const auto &[Build, Count] : Variants)
    Work += Build.second * (Bare + EachVariant * Count);
  return Work;
}

double effortOf(const SearchSpace &Space, ArrayRef<Patch> Patches,
                ArrayRef<Verdict> Verdicts, const TestGoal &Goal) {
  const double Hang = 0.04 + 0.01 * Goal.Budget;
  const unsigned Whole =
      Goal.Failing.empty() ? 0 : Space.runCost(Goal.Failing.front());
  // A retry is served by the build that it had.
  double Work = Goal.Budget == 1 ? schemaEffort(Space, Patches, Verdicts) : 0;
  Work += Goal.Made->LongRuns * Whole;
  for (auto [Change, Validation] : llvm::zip(Patches, Verdicts)) {
    if (Validation.Rebuilt)
      Work += Space.rebuildCost(Change) + Whole;
    else if (Validation.Result <= Verdict::DoesNotBuild)
      continue;
    else if (Goal.Made->InSlice)
      Work += 1 / cost::SlicedRuns;
    else
      Work +=
          1 / (Goal.Made->Restarts ? cost::RestartedRuns : cost::ForkedRuns) +
          Whole / 2.0;
    // It may wait in vain, which takes longer than a loop is given.
    if (Validation.Result == Verdict::Undecided)
      Work += Hang * (Goal.Made->Restarts ? 4 : 1);
  }
  return Work;
}

size_t Effort::affordable(size_t Patches) const {
  if (Patches * Spent <= left() * Judged || Judged == 0)
    return Patches;
  return static_cast<size_t>(left() * Judged / Spent / Lot) * Lot;
}

bool Effort::paysForRound() const {
  const bool Pays = affordable(Lot) > 0;
  NumOutOfEffort += !Pays;
  return Pays;
}

size_t Effort::longRuns(double Credit, unsigned RunCost) const {
  return std::max(std::ceil(std::min(Credit, left()) / RunCost), 1.0);
}

} // namespace repair
