#include "search/Challenge.h"

namespace repair {

Error challengeSurvivors(const Session &Open, const SearchSpace &Space,
                         Ledger &Book, const Deadline &Cancel) {
  constexpr size_t OnInputs = 3000, UnderSanitizers = 4;
  // An objection to the best lets none overtake it from further behind.
  constexpr double Reach = 20;
  // In the units of `SearchSpace::rebuildCost`.
  constexpr unsigned MaxCost = 8;
  // Confirming is what has to happen.
  const Deadline Until = Cancel.within(Cancel.remaining() / 2);
  Attempts Survivors = Book.with(Verdict::Passes);
  if (Survivors.empty() || Until.expired())
    return Error::success();
  Open.Status.phase("trying to break the best", 0);
  if (!Open.Opts.Cases.empty() && Survivors.size() <= OnInputs)
    TRY(compareOnVariedInputs(Open, Survivors, Until));

  Attempts Leaders;
  for (const Rivals &Group : rankSurvivors(Survivors))
    if (Leaders.size() < UnderSanitizers &&
        (Leaders.empty() ||
         weightOf(Group.best()) * Reach >= weightOf(*Leaders.front())))
      Leaders.push_back(&Group.best());
  llvm::erase_if(Leaders, [&](const Attempt *Each) {
    return Space.rebuildCost(Each->What.Change) > MaxCost;
  });
  return compareUnderSanitizers(Open, Leaders, Until);
}

} // namespace repair
