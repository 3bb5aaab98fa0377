// Carrying a fix to copies of its mistake that no failing test shows.
#pragma once

#include "search/CodeIndex.h"
#include "search/multi/CombinedFixes.h"

namespace repair {

/// Where the best complete fix has siblings in code that looks copied, enters
/// the fix with them as a likelier record, whose notes name those places.
/// Siblings in other code are only noted. The tests cannot vouch for these
/// edits, so the fix without them stays as an alternative.
Error propagateBestFix(SearchContext &Context, const CombinedFixes &Found,
                       CodeIndex &Index);

} // namespace repair
