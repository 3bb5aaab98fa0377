#include "search/Confirm.h"

namespace repair {

Expected<std::vector<EquivalenceClass>> confirmBest(CandidateStore &Store,
                                                    Verdict::Kind Result,
                                                    size_t Count,
                                                    const Deadline &Until) {
  while (true) {
    std::vector<EquivalenceClass> Ranked = rankSurvivors(Store.with(Result));
    // Of partial fixes, those that fix most come first.
    std::ranges::stable_sort(Ranked, std::greater<>(),
                             [](const EquivalenceClass &Group) {
                               return Group.best().Validation.Fixed.size();
                             });
    CandidateRecords Next;
    for (const EquivalenceClass &Group : ArrayRef(Ranked).take_front(Count))
      if (!Group.best().Confirmed)
        Next.push_back(&Group.best());
    if (Next.empty() || Until.expired())
      return Ranked;
    // The best goes alone, with every core, in case there is time for no more.
    if (!Ranked.front().best().Confirmed)
      Next.resize(1);
    TRY(Store.confirm(Next, Until));
  }
}

} // namespace repair
