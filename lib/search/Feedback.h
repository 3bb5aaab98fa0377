// What the candidates' verdicts say of the suspects.
#pragma once

#include "search/Strategy.h"

namespace repair {

/// Raises the lines where an edit or a forced condition mends a test, and sorts
/// the suspects again.
void weighVerdicts(std::vector<Suspect> &Suspects, const Ledger &Book);

/// Forces the conditions of the best suspects, for when there is no search to
/// do that. The space has to offer `ForcingPatterns`.
Error forceConditions(SearchContext &Context, ArrayRef<Suspect> Suspects);

/// Between them they edit any condition.
inline constexpr StringRef ForcingPatterns =
    "negate-condition,relational-operator";

} // namespace repair
