// Trying to break the best survivors in ways that the tests do not.
#pragma once

#include "search/Ledger.h"
#include "search/SearchSpace.h"
#include "search/Session.h"

namespace repair {

/// Records what it finds in each attempt's `Tried` and `Notes`.
Error challengeSurvivors(const Session &Open, const SearchSpace &Space,
                         Ledger &Book, const Deadline &Until);

/// For `--cases`: runs the survivors on inputs like those of the passing cases.
/// The original is right on those, so it probably is on most like them.
Error compareOnVariedInputs(const Session &Open, const Attempts &Survivors,
                            const Deadline &Until);

} // namespace repair
