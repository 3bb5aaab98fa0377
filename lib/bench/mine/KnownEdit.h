// Telling whether a candidate makes the edit that the maintainers made.
#pragma once

#include "core/Patch.h"

namespace repair::bench {

/// Layout and comments do not count. Nor do the braces round a lone statement,
/// parentheses round a clause, or how a test for null is spelt.
class KnownEdit {
public:
  /// Both texts must outlive this.
  KnownEdit(StringRef Old, StringRef New);

  /// `Edits` are of the old text, in order.
  bool isMadeBy(ArrayRef<Edit> Edits) const;

private:
  StringRef Old, New;
  /// How many bytes the texts share at their starts, and after those at their
  /// ends.
  size_t Head = 0, Tail = 0;
  /// The new text's checksum less the old one's.
  uint64_t Shift = 0;
};

} // namespace repair::bench
