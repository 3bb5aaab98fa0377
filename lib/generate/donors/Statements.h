// Donors that are statements, for one gap. Each list is likeliest first, and
// its scores add up to at most 1.
#pragma once

#include "generate/donors/Scope.h"
#include "rewrite/Layout.h"

namespace repair::fix {

/// Ways to give up: as the function does elsewhere, with its clean-up, then a
/// default value, a jump, or a throw.
const Donors &exitsAt(const Scope &Here, const Gap &Place);
/// Those of them that end in a keyword: "return", "throw" or "continue".
Donors exitsAt(const Scope &Here, const Gap &Place, StringRef Keyword);
/// Assignments, resets and steps.
const Donors &assignmentsAt(const Scope &Here, const Gap &Place);
/// Calls that are made for their effect.
const Donors &callsAt(const Scope &Here, const Gap &Place);
/// The project's statements with their variables renamed to fit, and the
/// nearest ones with one part changed.
const Donors &copiesAt(const Scope &Here, const Gap &Place);
/// The likeliest of the three above.
Donors actionsAt(const Scope &Here, const Gap &Place, size_t Limit);

/// Whether the fragment's jumps have somewhere to go from the gap.
bool jumpsFit(const Fragment &Piece, const Gap &Place);

} // namespace repair::fix
