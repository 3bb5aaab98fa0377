// Parts of the change, taken back.
#pragma once

#include "change/Blame.h"
#include "core/Candidate.h"

namespace repair::change {

inline constexpr StringRef RevertPattern = "revert-change";
/// A larger change is searched only near its culprit.
inline constexpr size_t MostParts = 200;

Location placeOf(const ChangedFile &File, unsigned Offset);

/// `Change` takes back `Some`.
Candidate revertOf(const CodeChange &Code, const PartSet &Some, Patch Change);
/// Only for a guilty change.
Candidate culpritRevert(const Blame &Known);

} // namespace repair::change
