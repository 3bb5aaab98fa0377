// Running one check over many small pieces of code, in a single parse.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair::test {

/// Each piece stands in a namespace of its own, after the standard containers,
/// `Item`, and `use(...)`. In a piece, `[[old=>new]]` is text that the fix-it
/// changes.
struct Cases {
  StringRef Check;
  /// Each gives one finding, and none once it is fixed.
  std::vector<StringRef> Faulty;
  /// None gives a finding.
  std::vector<StringRef> Sound;
  /// A name ending in ".c" makes the pieces C, with no prelude or namespace.
  StringRef File = "input.cpp";
};

void expectFindings(const Cases &Given);

} // namespace repair::test
