// One file of an AST, as text.
#pragma once

#include "ast/Code.h"
#include "ast/NoLint.h"
#include "ast/Written.h"
#include "core/Patch.h"
#include "clang/Basic/LangOptions.h"

namespace repair::fix {

using namespace clang;
using Edits = std::vector<Edit>;

/// The tokens of a text that ends in a null, without its comments.
std::vector<Span> tokenize(StringRef Text, const LangOptions &Lang);

class Document : public Written {
public:
  Document(std::string Name, ASTUnit &Ast, FileID Id);

  const std::string Name;
  const SourceLocation Start;
  const LangOptions &Lang;
  const Lines Index{text()};
  const std::vector<Span> Tokens = tokenize(text(), Lang);
  const NoLint Marks{text()};
  const StringRef LineEnd = lineEndOf(text());

  unsigned lineOf(unsigned Offset) const { return Index.lineOf(Offset); }
  SourceLocation locationOf(unsigned Offset) const {
    return Start.getLocWithOffset(Offset);
  }
  ArrayRef<Span> tokensIn(Span Bytes) const;
  /// The last token that ends at or before the offset; empty if there is none.
  Span tokenBefore(unsigned Offset) const;
  /// The white space that starts the offset's line.
  StringRef indentAt(unsigned Offset) const;
  bool startsLine(unsigned Offset) const;
  /// Where the line's text ends, if at most a comment follows the offset.
  std::optional<unsigned> lineEndAfter(unsigned Offset) const;
  /// Whether the bytes hold no directive and no token of several lines, so that
  /// they may be copied and indented anew.
  bool isMovable(Span Bytes) const;
  /// The bytes with `Changes` made: no comments, lines ended by LF, and
  /// indented as if they started in the first column.
  std::string excerpt(Span Bytes, ArrayRef<Edit> Changes = {}) const;

  Edit replace(Span Bytes, std::string Text) const {
    return {Name, Bytes.Begin, Bytes.size(), std::move(Text)};
  }
  Edit insert(unsigned Offset, std::string Text) const {
    return {Name, Offset, 0, std::move(Text)};
  }
  Edit remove(Span Bytes) const { return replace(Bytes, ""); }
};

} // namespace repair::fix
