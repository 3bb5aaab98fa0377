// Which searches run, and in what order.
#pragma once

#include "config/Options.h"
#include "search/Ledger.h"
#include "search/SearchSpace.h"

namespace repair {

/// What every strategy works with. It leaves what it finds in the ledger.
struct SearchContext {
  const Options &Opts;
  SearchSpace &Space;
  Ledger &Book;
  Progress &Status;
  /// When to stop trying candidates.
  Deadline Until;
  /// When to stop confirming them, which is later.
  Deadline ConfirmUntil;
};

/// Runs the strategy that the options choose.
Error search(SearchContext &Context);

} // namespace repair
