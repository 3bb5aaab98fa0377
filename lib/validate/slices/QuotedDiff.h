// What a script's diff of expected and actual output says of other outputs.
#pragma once

#include "support/Error.h"
#include <set>

namespace repair::schemata {

/// Lines are compared by their letters and digits and in no order, since a
/// script may forgive the rest.
bool readsAlike(StringRef Output, StringRef Other);

class QuotedDiff {
public:
  static bool isIn(StringRef Report);

  /// Nothing unless `Report` holds a unified or a normal diff, either way
  /// round, of `Actual`.
  static std::optional<QuotedDiff> find(StringRef Report, StringRef Actual);

  /// For a script that only names the file that it compares with. Nothing
  /// unless `Text` has most of the lines of `Actual`, and few others.
  static std::optional<QuotedDiff> against(StringRef Text, StringRef Actual);

  /// Whether it reads like an output that the diff leads to.
  bool allows(StringRef Output) const;

private:
  /// One for each side of the diff that can be the actual output's.
  std::vector<std::multiset<std::string>> Wanted;
};

} // namespace repair::schemata
