// The old version as a donor.
#pragma once

#include "change/Blame.h"
#include "core/Candidate.h"

namespace repair::change {

inline constexpr StringRef RestorePattern = "restore-from-base";

/// For the parts that may hold the fault: each taken back, and each with some
/// tokens, a clause or a statement that the change has lost.
std::vector<Candidate> donationsOf(const Blame &Known);

} // namespace repair::change
