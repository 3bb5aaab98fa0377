// Comparing survivors with each other on inputs near that of the failed check.
#pragma once

#include "driver/ProjectSpace.h"
#include "search/CandidateStore.h"

namespace repair {

/// Runs the best survivors on the first failing test with other literals. One
/// that fails where the original and a rival pass has that in its
/// `Overfitting`, and the best gets a note of an input on which a rival
/// differs.
Error compareOnVariedChecks(const RepairSession &Session,
                            const ProjectSpace &Space,
                            ArrayRef<TestFailure> Failures,
                            const CandidateRecords &Survivors,
                            const Deadline &Until);

} // namespace repair
