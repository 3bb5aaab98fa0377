// Reading source text and making fix-its in the style of the file.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/Basic/Diagnostic.h"

namespace repair::checks {

using namespace clang;

/// Edits that apply together. If one is null, as it is for code inside a macro,
/// none is offered.
using FixIts = std::vector<FixItHint>;

class Editor {
public:
  explicit Editor(const ASTContext &Context)
      : Sources(Context.getSourceManager()), Language(Context.getLangOpts()) {}

  /// Whether it is written out in a file, not made by a macro.
  bool written(const Stmt *S) const {
    return range(S->getSourceRange()).isValid();
  }
  std::string text(const Stmt *S) const;
  /// With its closing semicolon.
  std::string statementText(const Stmt *S) const;
  /// A line break, and the indentation of the line that holds `Where`.
  std::string newLine(SourceLocation Where) const;
  /// One level of indentation, judging by `S` and the block around it.
  std::string indentStep(const Stmt *S, const Stmt *Block) const;

  FixItHint replace(SourceRange Tokens, StringRef Text) const;
  FixItHint replace(const Stmt *S, StringRef Text) const {
    return replace(S->getSourceRange(), Text);
  }
  FixItHint insertBefore(SourceLocation Token, StringRef Text) const;
  FixItHint insertAfter(SourceLocation Token, StringRef Text) const;
  /// Puts a statement on a line of its own ahead of `S`.
  FixItHint prepend(const Stmt *S, StringRef Statement) const;
  /// Inserts after the closing semicolon or brace.
  FixItHint append(const Stmt *S, StringRef Text) const;
  /// Removes a statement, and its lines if it has them to itself.
  FixItHint remove(const Stmt *S) const;

private:
  CharSourceRange range(SourceRange Tokens) const;
  CharSourceRange statementRange(const Stmt *S) const;
  /// The text of the line before `Where`, and of the file from there on.
  std::pair<StringRef, StringRef> around(SourceLocation Where) const;

  const SourceManager &Sources;
  const LangOptions &Language;
};

} // namespace repair::checks
