// The change as a model for the places that it missed.
#pragma once

#include "change/Blame.h"
#include "core/Candidate.h"

namespace repair::change {

inline constexpr StringRef CompletePattern = "complete-change";

/// The change's own edits, made wherever a line has what they replaced.
std::vector<Candidate> repetitionsAt(const Blame &Known, const Location &Line,
                                     const SourceFile &Source);

} // namespace repair::change
