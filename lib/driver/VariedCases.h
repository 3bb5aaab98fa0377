// Comparing survivors with the original on inputs that no test has.
#pragma once

#include "driver/Session.h"
#include "search/CandidateStore.h"

namespace repair {

/// For `--cases`: runs the survivors on inputs like those of the passing cases.
/// The original is right on those, so it probably is on most like them. Records
/// what it finds in each record's `Overfitting` and `Notes`.
Error compareOnVariedInputs(const RepairSession &Session,
                            const CandidateRecords &Survivors,
                            const Deadline &Until);

} // namespace repair
