#include "localize/Tokens.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

namespace repair {
namespace {

Lexeme::Kind kindOf(const clang::Token &Token) {
  if (Token.is(clang::tok::raw_identifier))
    return Lexeme::Name;
  if (clang::tok::isStringLiteral(Token.getKind()))
    return Lexeme::String;
  return Token.isLiteral() ? Lexeme::Constant : Lexeme::Punctuation;
}

/// The tokens of each line, where a line that ends in a backslash goes on.
std::vector<std::vector<Lexeme>> logicalLines(const SourceFile &File) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  const char *Begin = File.Text.c_str();
  clang::Lexer Lexer({}, Language, Begin, Begin, Begin + File.Text.size());
  std::vector<std::vector<Lexeme>> Result;
  for (clang::Token Token;
       Lexer.LexFromRawLexer(Token), Token.isNot(clang::tok::eof);) {
    if (Token.isAtStartOfLine() || Result.empty())
      Result.emplace_back();
    StringRef Text(Lexer.getBufferLocation() - Token.getLength(),
                   Token.getLength());
    Text = Text.size() > 1 ? Text.ltrim("\\\r\n") : Text;
    Result.back().push_back(
        {kindOf(Token), Text, File.Index.lineOf(Text.data() - Begin)});
  }
  return Result;
}

/// Tells which branches of `#if`s to leave out.
class Conditionals {
public:
  bool skipping() const { return llvm::any_of(Enclosing, &skips); }

  void directive(StringRef Name, StringRef Argument) {
    if (Name.starts_with("if"))
      Enclosing.push_back({Depth, Name == "if" && Argument == "0"});
    else if (Name.starts_with("el") && !Enclosing.empty())
      Enclosing.back().Skipped = Depth != Enclosing.back().Depth;
    else if (Name == "endif" && !Enclosing.empty())
      Enclosing.pop_back();
  }

  void code(const Lexeme &Token) {
    Depth += (Token.Text == "{") - (Token.Text == "}");
  }

private:
  struct Conditional {
    int Depth;
    bool Skipped;
  };
  static bool skips(const Conditional &G) { return G.Skipped; }

  std::vector<Conditional> Enclosing;
  int Depth = 0;
};

} // namespace

Lexemes lexemesOf(const SourceFile &File) {
  Lexemes Result;
  Conditionals State;
  for (const std::vector<Lexeme> &Line : logicalLines(File)) {
    auto TextAt = [&](size_t I) { return I < Line.size() ? Line[I].Text : ""; };
    if (TextAt(0) == "#") {
      State.directive(TextAt(1), TextAt(2));
      if (TextAt(1) == "define" && Line.size() > 3)
        Result.Macros.emplace_back(Line.begin() + 2, Line.end());
    } else if (!State.skipping()) {
      for (const Lexeme &Token : Line)
        State.code(Token);
      llvm::append_range(Result.Code, Line);
    }
  }
  return Result;
}

} // namespace repair
