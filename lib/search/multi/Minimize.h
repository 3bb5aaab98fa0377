// Delta debugging (ddmin) over the parts of a combination.
//
// It tries each chunk of the edits, and all but each chunk, keeps the smallest
// set that passes, and otherwise halves the chunks. It ends when no single edit
// can be left out, so the result is 1-minimal: each edit is needed, though a
// smaller fix may exist.
#pragma once

#include "search/multi/Combination.h"

namespace repair {

/// Drops parts from each until none can go without its missing `Goal`, which
/// all must meet at first. False if time ran out before that.
///
/// `llvm::DeltaAlgorithm` asks about one subset at a time, which would cost a
/// build for each. Here one build holds a whole step of every combination.
Expected<bool> minimize(SearchContext &Context,
                        llvm::MutableArrayRef<Combination> All,
                        const TestGoal &Goal);

} // namespace repair
