// The figures of a run. Every case counts in the denominator, however it ended.
#pragma once

#include "bench/Result.h"

namespace repair::bench {

/// What results can be split by.
std::vector<std::string> splitNames();

/// The totals, every split, and each case.
llvm::json::Object summaryJson(ArrayRef<CaseResult> Results);

/// Each case, the totals, and the splits that are named.
std::string summaryTable(ArrayRef<CaseResult> Results,
                         ArrayRef<std::string> SplitBy);

} // namespace repair::bench
