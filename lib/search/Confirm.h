// From survivors to the few that may be reported.
#pragma once

#include "search/CandidateStore.h"

namespace repair {

/// Confirms the best of each of the first `Count` groups of survivors that have
/// a result, moving on past those that a plain build overturns. Returns the
/// ranking that is left; time may have run out on some of the first.
Expected<std::vector<EquivalenceClass>> confirmBest(CandidateStore &Store,
                                                    Verdict::Kind Result,
                                                    size_t Count,
                                                    const Deadline &Until);

} // namespace repair
