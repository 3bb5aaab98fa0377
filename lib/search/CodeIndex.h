// The tokens and statements of sources, for searches that work on their text.
#pragma once

#include "core/Report.h"
#include "localize/signals/SourceOutline.h"

namespace repair {

/// Indices of tokens, from `First` up to `End`.
struct TokenRange {
  size_t First = 0, End = 0;

  size_t size() const { return End - First; }
};

class CodeText {
public:
  /// A simple statement with its `;`, the head of a compound one, or a
  /// declaration.
  struct Statement {
    Construct::Kind Is;
    TokenRange Range;
    /// The function that it is in, if any, else itself.
    TokenRange Within;
  };

  explicit CodeText(const SourceFile &Source);

  unsigned beginOf(size_t Token) const {
    return Tokens[Token].Text.data() - Source.Text.data();
  }
  unsigned endOf(size_t Token) const {
    return beginOf(Token) + Tokens[Token].Text.size();
  }
  /// The first token that ends after an offset.
  size_t tokenAfter(unsigned Offset) const;
  TokenRange onLine(unsigned Line) const;
  StringRef indentOf(unsigned Line) const;
  /// It names a variable or a member, as far as tokens tell.
  bool isVariable(size_t Token) const;
  /// The last word of the type with which these tokens declare a variable.
  /// Empty if they do not plainly declare it, and nothing if they never name
  /// it.
  std::optional<StringRef> typeOf(StringRef Variable, TokenRange Among) const;

  const SourceFile &Source;
  std::vector<Lexeme> Tokens;
  /// By their first tokens.
  std::vector<Statement> Statements;
};

/// Reads each file once.
class CodeIndex {
public:
  explicit CodeIndex(const SourceFiles &Sources) : Sources(Sources) {}

  /// Null if the file cannot be read.
  const CodeText *of(const std::string &File);

private:
  const SourceFiles &Sources;
  std::map<std::string, std::optional<CodeText>> Files;
};

} // namespace repair
