// From AST nodes to the bytes that spell them.
#pragma once

#include "ast/Parser.h"
#include "clang/Basic/SourceLocation.h"

namespace clang {
class LangOptions;
class Stmt;
} // namespace clang

namespace repair {

/// The bytes of a file from `Begin` up to `End`.
struct Span {
  unsigned Begin = 0, End = 0;

  unsigned size() const { return End - Begin; }
  bool contains(Span Other) const {
    return Begin <= Other.Begin && Other.End <= End;
  }
  auto operator<=>(const Span &) const = default;
};

/// Finds where nodes are written in one file. A node has a span only if those
/// bytes give that node and nothing else: plain code, part of a macro's
/// argument, or a whole use of a macro. Code in a macro's body has none.
class Written {
public:
  Written(const clang::SourceManager &Sources, const clang::LangOptions &Lang,
          clang::FileID File);
  explicit Written(const ParsedFile &File);

  /// From the first token of the range through its last.
  std::optional<Span> span(clang::SourceRange Tokens) const;
  std::optional<Span> span(const clang::Stmt &Node) const;
  /// A node that stands as a statement, with its `;`.
  std::optional<Span> statement(const clang::Stmt &Node) const;
  /// Where a reader finds the location: in a macro's argument if it is written
  /// there, else at the macro's name. Nothing if that is in another file.
  std::optional<unsigned> offset(clang::SourceLocation Loc) const;
  /// The first token at or after an offset, past comments; empty at the end.
  Span tokenAt(unsigned Offset) const;

  StringRef text() const { return Text; }
  StringRef text(Span Bytes) const {
    return Text.slice(Bytes.Begin, Bytes.End);
  }

private:
  bool isThisFile(clang::FileID Other) const;

  const clang::SourceManager &Sources;
  const clang::LangOptions &Lang;
  clang::FileID File;
  StringRef Text;
};

} // namespace repair
