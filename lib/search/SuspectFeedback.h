// What the candidates' verdicts say of the suspects.
#pragma once

#include "search/Strategy.h"

namespace repair {

/// Raises the lines where an edit or a forced condition fixes a test, and sorts
/// the suspects again.
void rerankByVerdicts(std::vector<Suspect> &Suspects,
                      const CandidateStore &Store);

/// Forces the conditions of the best suspects, for when there is no search to
/// do that. The space has to offer `ConditionPatterns`.
Error tryAngelicConditions(SearchContext &Context);

/// Between them they edit any condition.
inline constexpr StringRef ConditionPatterns =
    "negate-condition,relational-operator";

} // namespace repair
