#include "core/Counter.h"

#include <map>

namespace repair {

/// LLVM never lists a statistic that counts before this.
[[gnu::constructor]] static void keepTrackOfCounters() {
  llvm::EnableStatistics(/*DoPrintOnExit=*/false);
}

void resetCounters() { llvm::ResetStatistics(); }

/// LLVM's own statistics have no dot in their names.
static std::map<StringRef, uint64_t> ourCounters() {
  std::map<StringRef, uint64_t> Values;
  for (const auto &[Name, Value] : llvm::GetStatistics())
    if (Name.contains('.'))
      Values[Name] = Value;
  return Values;
}

uint64_t counterValue(StringRef Name) { return ourCounters()[Name]; }

void reportCounters(Progress &Status) {
  for (const auto &[Name, Value] : ourCounters())
    Status.detail(format("counter {0}: {1}", Name, Value));
}

} // namespace repair
