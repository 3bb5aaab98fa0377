// Trying an edit together with its siblings: where the tests need them all, and
// where no test reaches them.
#pragma once

#include "search/multi/CombinedFixes.h"

namespace repair {

/// For each origin that has siblings on the suspect lines: it with all of them,
/// and with each alone, since the same code may be right in some places.
std::vector<PatchParts> withSiblings(const SearchContext &Context,
                                     const CandidateRecords &Origins);

/// Where the best complete fix has siblings in code that looks copied, enters
/// the fix with them as a likelier record, whose notes name those places.
/// Siblings in other code are only noted. The tests cannot vouch for these
/// edits, so the fix without them stays as an alternative.
Error propagateBestFix(SearchContext &Context, const CombinedFixes &Found);

} // namespace repair
