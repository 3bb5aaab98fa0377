// Whether a later version of a file has taken a suggestion, told by edit
// distance. There are three texts: the old one, the old one with the
// suggestion, and the later one. The suggestion was applied if it lies on a
// shortest way from the old lines to the later ones:
//
//   distance(old, later) = distance(old, suggested) + distance(suggested,
//   later)
//
// That holds whatever else was edited, and however a diff would align repeated
// lines. Otherwise the tokens of the edited lines decide. For `if (n > 5)` and
// the suggestion `if (n >= 5)`:
//
//   if (n >= Limit)   is nearer to the suggestion than to the old line: changed
//   if (n > 4)        is not: rewritten
#pragma once

#include "support/Error.h"

namespace repair::acceptance {

enum class Adoption {
  /// The lines are as they were, but for white space.
  Untouched,
  /// They were edited in a way that owes nothing to the suggestion.
  Rewritten,
  Changed,
  Exact,
};

/// Lines `First` to `Last` give way to `Text`.
struct LineReplacement {
  unsigned First = 0, Last = 0;
  std::string Text;
};

/// Nothing if `Old` has no such lines. Line ends do not count.
std::optional<Adoption> adoptionOf(const LineReplacement &Suggested,
                                   StringRef Old, StringRef Later);

} // namespace repair::acceptance
