// What a ranker is trained on.
#pragma once

#include "core/Candidate.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace repair::bench {

/// One line of JSON with the facts of a line's candidates, which come best
/// first. The unlikely ones are many, so an even sample of them stands for
/// all, each with a `weight` above 1.
std::string exampleOf(StringRef Commit, ArrayRef<Candidate> All,
                      llvm::function_ref<bool(const Candidate &)> IsRight);

} // namespace repair::bench
