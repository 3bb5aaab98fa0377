// What each signal adds to the rankings, and what weights the results suggest.
#pragma once

#include "bench/Choices.h"
#include "bench/Result.h"

namespace repair::bench {

/// What the repairs of some cases had to choose among.
struct Decisions {
  std::vector<ChoiceSet> Lines, Fixes;
  /// Whether to trust the first fix: it, against an option with no factors.
  std::vector<ChoiceSet> Trust;

  void add(const CaseResult &Result, const Report &Summary);
};

struct FitResult {
  llvm::json::Object Json;
  std::string Table;
};

FitResult fitWeights(const Decisions &Examples);

} // namespace repair::bench
