// A file's bytes against the text that an editor makes of them.
#pragma once

#include "support/Error.h"

namespace repair::lsp {

/// Both count from 0; `Character` in UTF-16 code units.
struct EditorPosition {
  unsigned Line = 0, Character = 0;
  auto operator<=>(const EditorPosition &) const = default;
};

/// A byte order mark takes no room, a line also ends at a lone CR, and a byte
/// that is not UTF-8 is one character.
EditorPosition positionOf(StringRef Bytes, size_t Offset);

/// Whether the two differ only as a file and its buffer may: in the byte order
/// mark, the encoding, the kind of line end, or a last line end.
bool sameText(StringRef A, StringRef B);

/// UTF-8, with each line ending in `LineEnd`.
std::string editorText(StringRef Bytes, StringRef LineEnd);

} // namespace repair::lsp
