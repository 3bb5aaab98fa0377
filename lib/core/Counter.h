// Counting how often each shortcut and each search loop does its work.
#pragma once

#include "support/Progress.h"
#include "llvm/ADT/Statistic.h"

namespace repair {

/// An LLVM statistic that is kept in every build. Define it at file scope, with
/// a name of the form "group.event". Safe on any thread.
struct Counter : llvm::TrackingStatistic {
  explicit constexpr Counter(const char *Name)
      : TrackingStatistic("repair", Name, "") {}
};

/// Sets all counters of the process to 0.
void resetCounters();

uint64_t counterValue(StringRef Name);

/// Gives `--verbose` a line "counter NAME: VALUE" for each that is not 0.
void reportCounters(Progress &Status);

} // namespace repair
