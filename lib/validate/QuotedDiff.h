// What a script's diff of expected and actual output says of other outputs.
#pragma once

#include "support/Error.h"
#include <set>

namespace repair::woven {

/// Lines are compared by their letters and digits and in no order, since a
/// script may forgive the rest.
class QuotedDiff {
public:
  /// `Said` may hold a unified or a normal diff, either way round, of `Actual`.
  QuotedDiff(StringRef Said, StringRef Actual);

  /// False if there is such a diff, and it leads to another output.
  bool allows(StringRef Output) const;

private:
  /// One for each side of the diff that can be the actual output's.
  std::vector<std::multiset<std::string>> Wanted;
};

} // namespace repair::woven
