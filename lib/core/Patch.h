// Text edits: all that a validator or an output needs to know of a change.
#pragma once

#include "core/SourceFiles.h"

namespace repair {

/// Replaces `Length` bytes at `Offset` of the unpatched file.
struct Edit {
  std::string File;
  unsigned Offset = 0, Length = 0;
  std::string Text;

  unsigned end() const { return Offset + Length; }
  auto operator<=>(const Edit &) const = default;
};

/// Edits that apply together, sorted by place. None overlaps another, and no
/// two insert at one offset.
using Patch = std::vector<Edit>;

/// Whole new texts, by file.
using FileTexts = std::map<std::string, std::string>;

/// Sorts the edits and joins insertions at one offset in the order given.
/// Nothing if two overlap.
std::optional<Patch> makePatch(std::vector<Edit> Edits);

/// Both patches as one; nothing if they overlap. An edit in both counts once.
std::optional<Patch> combine(const Patch &First, const Patch &Second);

/// Applies a patch's edits to `Text`, which starts at offset `Base` of their
/// file and holds them all.
std::string applyEdits(StringRef Text, ArrayRef<Edit> Edits, unsigned Base = 0);

/// The patch's edits, one run for each file.
std::vector<ArrayRef<Edit>> editsByFile(const Patch &Change);

/// The patched text of each file that the patch touches.
Expected<FileTexts> applyPatch(const Patch &Change, const SourceFiles &Sources);

} // namespace repair
