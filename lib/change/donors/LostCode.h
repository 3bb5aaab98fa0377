// How much of what a change has lost an edit brings back.
#pragma once

#include "change/Blame.h"

namespace repair::change {

class LostCode {
public:
  explicit LostCode(const Blame &Known);

  /// From 0 to 1: the share of the edit's new runs of tokens that were lost.
  double shareIn(const Patch &Change) const;

private:
  const Blame &Known;
  std::set<std::string> Lost;
};

} // namespace repair::change
