#include "search/Confirm.h"

namespace repair {

Expected<std::vector<Rivals>> confirmBest(Ledger &Book, Verdict::Kind Result,
                                          size_t Count, const Deadline &Until) {
  while (true) {
    std::vector<Rivals> Ranked = rankSurvivors(Book.with(Result));
    // Of partial fixes, those that mend most come first.
    std::ranges::stable_sort(Ranked, std::greater<>(), [](const Rivals &Group) {
      return Group.best().Out.Mends.size();
    });
    Attempts Next;
    for (const Rivals &Group : ArrayRef(Ranked).take_front(Count))
      if (!Group.best().Confirmed)
        Next.push_back(&Group.best());
    if (Next.empty() || Until.expired())
      return Ranked;
    // The best goes alone, with every core, in case there is time for no more.
    if (!Ranked.front().best().Confirmed)
      Next.resize(1);
    TRY(Book.confirm(Next, Until));
  }
}

} // namespace repair
