// A source's tokens, as written, without running the preprocessor.
#pragma once

#include "core/SourceFiles.h"

namespace repair {

struct Lexeme {
  enum Kind { Name, String, Constant, Punctuation };

  /// Keywords are names.
  Kind Is = Punctuation;
  StringRef Text;
  unsigned Line = 0;
};

struct Lexemes {
  /// Outside directives. Of the branches of an `#if` that open or close a
  /// brace, only the first is here, so that braces match.
  std::vector<Lexeme> Code;
  /// Each `#define`, from the macro's name on.
  std::vector<std::vector<Lexeme>> Macros;
};

/// The result points into the file.
Lexemes lexemesOf(const SourceFile &File);

} // namespace repair
