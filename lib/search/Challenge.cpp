#include "search/Challenge.h"

#include "search/Sanitizers.h"

namespace repair {

/// The leader and, as far as their builds are cheap, its nearest rivals. None
/// if the leader has been through it.
static Attempts nextToChallenge(const Attempts &Survivors,
                                const std::set<const Attempt *> &Challenged,
                                const SearchSpace &Space) {
  // An objection to the best lets none overtake it from further behind.
  constexpr double Reach = 20;
  // In the units of `SearchSpace::rebuildCost`.
  constexpr unsigned MaxCost = 8;
  Attempts Next;
  unsigned Cost = 0;
  for (const Rivals &Group : rankSurvivors(Survivors)) {
    Attempt &Each = Group.best();
    Cost += Space.rebuildCost(Each.What.Change);
    if (Cost > MaxCost || Challenged.contains(&Each) ||
        (!Next.empty() && weightOf(Each) * Reach < weightOf(*Next.front())))
      break;
    Next.push_back(&Each);
  }
  return Next;
}

Error challengeSurvivors(const Session &Open, const SearchSpace &Space,
                         Ledger &Book, const Deadline &Cancel) {
  constexpr size_t OnInputs = 3000, UnderSanitizers = 4;
  // Confirming is what has to happen.
  const Deadline Until = Cancel.within(Cancel.remaining() / 2);
  Attempts Survivors = Book.with(Verdict::Passes);
  if (Survivors.empty() || Until.expired())
    return Error::success();
  Open.Status.phase("trying to break the best", 0);
  if (!Open.Opts.Cases.empty() && Survivors.size() <= OnInputs)
    TRY(compareOnVariedInputs(Open, Survivors, Until));

  // An objection only lowers a weight, so those behind a leader that meets none
  // need no build.
  std::set<const Attempt *> Challenged;
  Sanitizers Checks(Open);
  while (Challenged.size() < UnderSanitizers && !Until.expired()) {
    Attempts Next = nextToChallenge(Survivors, Challenged, Space);
    if (Next.empty())
      break;
    Next.resize(std::min(Next.size(), UnderSanitizers - Challenged.size()));
    Challenged.insert(Next.begin(), Next.end());
    TRY(Checks.compare(Next, Until));
  }
  return Error::success();
}

} // namespace repair
