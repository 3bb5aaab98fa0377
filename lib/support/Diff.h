// Line differences and the unified diff format.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair {

/// Lines that give way to others. Starts count from 1; an empty side starts at
/// the line that follows it.
struct LineChange {
  unsigned OldStart = 0, OldCount = 0, NewStart = 0, NewCount = 0;
  bool operator==(const LineChange &) const = default;
};

struct DiffLine {
  /// ' ', '-' or '+'.
  char Kind = ' ';
  /// With its line end, if it has one.
  std::string Text;
};

/// Changes that lie close together, with the lines around them.
struct Hunk {
  LineChange Range;
  std::vector<DiffLine> Body;
};

/// The lines of a text, each with its line end.
std::vector<StringRef> linesWithEnds(StringRef Text);

/// The changes from `Old` to `New`, in order and without context.
std::vector<LineChange> diffLines(StringRef Old, StringRef New);

std::vector<Hunk> diffHunks(StringRef Old, StringRef New, unsigned Context = 3);

/// One file's part of a diff that `git apply` takes; empty for equal texts.
std::string unifiedDiff(StringRef Path, StringRef Old, StringRef New,
                        unsigned Context = 3);
std::string unifiedDiff(StringRef Path, ArrayRef<Hunk> Hunks);

} // namespace repair
