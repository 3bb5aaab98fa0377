// The counts of a history by tool and pattern, as a table and as JSON.
#pragma once

#include "acceptance/History.h"

namespace repair::acceptance {

std::string acceptanceTable(ArrayRef<PastSuggestion> History);

/// Also has each suggestion.
llvm::json::Value acceptanceJson(StringRef Repository,
                                 ArrayRef<PastSuggestion> History);

} // namespace repair::acceptance
