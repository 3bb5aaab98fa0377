// Two edits that fix a test only together.
#pragma once

#include "search/CodeIndex.h"
#include "search/multi/Combination.h"

namespace repair {

/// The likeliest `Count` pairs of records that failed alone, best first.
/// Likely are edits that each change how the test fails, and that share a line,
/// a variable or a mistake.
std::vector<std::pair<const CandidateRecord *, const CandidateRecord *>>
likeliestPairs(ArrayRef<CandidateRecord *> Failed, CodeIndex &Index,
               size_t Count);

} // namespace repair
