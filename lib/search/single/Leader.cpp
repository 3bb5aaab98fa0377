#include "search/single/Leader.h"

#include "search/Confirm.h"

namespace repair {

Error Leader::confirm() {
  for (const EquivalenceClass &Group : TRY(confirmBest(
           Context.Store, Verdict::Passes, 1, Context.ConfirmUntil)))
    if (Group.best().Confirmed)
      Best = std::max(
          {Best, weightOf(Group.best()), std::numeric_limits<double>::min()});
  return Error::success();
}

void Leader::raiseFloor() {
  constexpr double Likely = 1e-4, Growth = 4;
  Floor = std::max(Floor * Growth, Likely);
}

} // namespace repair
