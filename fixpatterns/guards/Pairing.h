// Guards that are made of any condition and any action.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// Offers the likeliest `Limit` pairs, each as `if (Condition) Action`.
inline void offerGuards(const Gap &Place, const Donors &Conditions,
                        const Donors &Actions, size_t Limit, const Facts &Why,
                        Proposals &Out) {
  std::vector<std::pair<const Donor *, const Donor *>> Pairs;
  for (const Donor &Action : Actions)
    for (const Donor &Condition : Conditions)
      Pairs.emplace_back(&Condition, &Action);
  llvm::stable_sort(Pairs, [](const auto &A, const auto &B) {
    return A.first->score() * A.second->score() >
           B.first->score() * B.second->score();
  });
  for (const auto &[Condition, Action] : ArrayRef(Pairs).take_front(Limit))
    Out.guard(Place, *Condition, *Action, Why);
}

} // namespace repair::fix
