// Delta debugging over the parts of a combination.
#pragma once

#include "search/multi/Combination.h"

namespace repair {

/// Drops parts from each until none can go without its missing `Aim`, which all
/// must meet at first. False if time ran out before that.
///
/// `llvm::DeltaAlgorithm` asks about one subset at a time, which would cost a
/// build for each. Here one build holds a whole step of every combination.
Expected<bool> minimize(SearchContext &Context,
                        llvm::MutableArrayRef<Combination> All,
                        const Goal &Aim);

} // namespace repair
