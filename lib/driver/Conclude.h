// From confirmed fixes to a report's conclusion, for one run or for shards.
#pragma once

#include "config/Options.h"

namespace repair {

/// Orders the report's fixes, gives each its confidence, keeps those that the
/// options ask for, and sets the status.
void concludeReport(Report &Summary, const Options &Opts);

/// The report of the whole search. Fails, naming it, if a shard is missing,
/// ended in an error, is given twice, or from another search.
Expected<Report> mergeShards(std::vector<Report> Parts, const Options &Opts);

} // namespace repair
