#include "validate/schemata/Snippet.h"

#include "clang/Lex/Lexer.h"

namespace repair::woven {

using namespace clang::tok;

static const clang::LangOptions &snippetLanguage() {
  static const clang::LangOptions Language = [] {
    clang::LangOptions Made;
    Made.CPlusPlus = Made.CPlusPlus11 = Made.CPlusPlus14 = true;
    Made.LineComment = Made.RawStringLiterals = true;
    return Made;
  }();
  return Language;
}

static bool isAnyOf(TokenKind Kind, std::initializer_list<TokenKind> Kinds) {
  return llvm::is_contained(Kinds, Kind);
}

Snippet::Snippet(StringRef Text) : Text(Text) {
  // The lexer needs a terminating zero.
  const std::string Copy = Text.str();
  clang::Lexer Lex({}, snippetLanguage(), Copy.data(), Copy.data(),
                   Copy.data() + Copy.size());
  std::vector<TokenKind> Closers;
  clang::Token Next;
  for (Lex.LexFromRawLexer(Next); Next.isNot(eof); Lex.LexFromRawLexer(Next)) {
    const TokenKind Kind = Next.getKind();
    if (isAnyOf(Kind, {r_paren, r_square, r_brace})) {
      Balanced &= !Closers.empty() && Closers.back() == Kind;
      if (!Closers.empty())
        Closers.pop_back();
    }
    Balanced &= Kind != unknown;
    const size_t End = Lex.getBufferLocation() - Copy.data();
    Tokens.push_back({Kind, Text.slice(End - Next.getLength(), End),
                      static_cast<int>(Closers.size())});
    if (isAnyOf(Kind, {l_paren, l_square, l_brace}))
      Closers.push_back(Kind == l_paren    ? r_paren
                        : Kind == l_square ? r_square
                                           : r_brace);
  }
  Balanced &= Closers.empty();
}

ByteSpan Snippet::spanOf(size_t First, size_t Last) const {
  return {static_cast<unsigned>(Tokens[First].Text.begin() - Text.begin()),
          static_cast<unsigned>(Tokens[Last].Text.end() - Text.begin())};
}

bool Snippet::isExpression() const {
  return Balanced && !Tokens.empty() && Tokens.front().Kind != l_brace &&
         llvm::none_of(Tokens, [](const Token &Each) {
           return Each.Depth == 0 && isAnyOf(Each.Kind, {semi, comma, hash});
         });
}

bool Snippet::hasOuterCase() const {
  // The depth of each `switch` whose body is open.
  std::vector<int> Switches;
  for (const Token &Each : Tokens) {
    if (Each.Text == "switch")
      Switches.push_back(Each.Depth);
    else if (Switches.empty() &&
             (Each.Text == "case" || Each.Text == "default"))
      return true;
    else if (!Switches.empty() && Each.Kind == r_brace &&
             Each.Depth == Switches.back())
      Switches.pop_back();
  }
  return false;
}

bool Snippet::isStatements() const {
  return Tokens.empty() ||
         (Balanced && Tokens.front().Text != "else" &&
          isAnyOf(Tokens.back().Kind, {semi, r_brace}) && !hasOuterCase());
}

bool Snippet::isClosedStatement() const {
  return !Tokens.empty() && isStatements() &&
         llvm::none_of(llvm::drop_end(Tokens), [](const Token &Each) {
           return Each.Depth == 0 &&
                  (Each.Text == "if" || isAnyOf(Each.Kind, {semi, r_brace}));
         });
}

/// Whether the `(` at `Index` calls something that may have effects.
static bool opensImpureCall(ArrayRef<Snippet::Token> Tokens, size_t Index,
                            const PureNames &Names) {
  const Snippet::Token &Before = Tokens[Index - 1];
  if (Index >= 3 && Tokens[Index - 2].Kind == period &&
      Names.StandardObjects.contains(Tokens[Index - 3].Text))
    return !Names.StandardReaders.contains(Before.Text);
  if (Before.Kind == raw_identifier)
    return !Names.Callable.contains(Before.Text);
  if (Before.Kind == r_square)
    return true;
  // `(*F)(X)` is a call, and `(T)(X)` a cast.
  if (Before.Kind == r_paren)
    return Index >= 2 && Tokens[Index - 2].Kind != star &&
           !Names.Callable.contains(Tokens[Index - 2].Text);
  if (Before.Kind != greater || Before.Text.end() != Tokens[Index].Text.begin())
    return false;
  for (size_t Open = Index - 1; Open > 0; --Open)
    if (Tokens[Open].Kind == less)
      return !Names.Callable.contains(Tokens[Open - 1].Text);
  return false;
}

/// Whether a `*` stands before the name, or before the path that ends in it.
static bool isDereferenced(ArrayRef<Snippet::Token> Tokens, size_t Index) {
  while (Index > 0 &&
         isAnyOf(Tokens[Index - 1].Kind,
                 {raw_identifier, period, arrow, coloncolon, l_paren, r_paren}))
    --Index;
  return Index > 0 && Tokens[Index - 1].Kind == star;
}

bool Snippet::isPure(const PureNames &Names) const {
  for (auto [Index, Each] : llvm::enumerate(Tokens)) {
    const TokenKind After =
        Index + 1 < Tokens.size() ? Tokens[Index + 1].Kind : eof;
    if (isAnyOf(Each.Kind,
                {equal, plusequal, minusequal, starequal, slashequal,
                 percentequal, ampequal, pipeequal, caretequal, lesslessequal,
                 greatergreaterequal, plusplus, minusminus, l_brace, semi}))
      return false;
    if (Names.Effectful.contains(Each.Text) && After != period)
      return false;
    if (Names.LeadToEffects.contains(Each.Text) &&
        (After == l_square ||
         (After != arrow && isDereferenced(Tokens, Index))))
      return false;
    // Anything but a plain shift may be a stream.
    if (Names.IsCxx && isAnyOf(Each.Kind, {lessless, greatergreater}) &&
        After != numeric_constant)
      return false;
    if (Each.Kind == l_paren && Index > 0 &&
        opensImpureCall(Tokens, Index, Names))
      return false;
  }
  return true;
}

std::vector<StringRef> Snippet::labels() const {
  std::vector<StringRef> Names;
  for (size_t At = 0; At + 1 < Tokens.size(); ++At)
    if (Tokens[At].Kind == raw_identifier && Tokens[At + 1].Kind == colon &&
        Tokens[At].Text != "default" &&
        (At == 0 ||
         isAnyOf(Tokens[At - 1].Kind, {semi, l_brace, r_brace, colon})))
      Names.push_back(Tokens[At].Text);
  return Names;
}

std::vector<ByteSpan> Snippet::conditions() const {
  std::vector<ByteSpan> Spans;
  for (size_t At = 0; Balanced && At + 2 < Tokens.size(); ++At) {
    if (Tokens[At].Text != "if" || Tokens[At + 1].Kind != l_paren)
      continue;
    size_t Close = At + 2;
    while (Tokens[Close].Depth > Tokens[At].Depth)
      ++Close;
    if (Close > At + 2)
      Spans.push_back(spanOf(At + 2, Close - 1));
  }
  return Spans;
}

std::vector<ByteSpan> Snippet::clauses() const {
  auto AtTop = [&](std::initializer_list<TokenKind> Kinds) {
    return llvm::any_of(Tokens, [&](const Token &Each) {
      return Each.Depth == 0 && isAnyOf(Each.Kind, Kinds);
    });
  };
  if (AtTop({question, equal}))
    return {};
  const TokenKind Joint = AtTop({pipepipe}) ? pipepipe : ampamp;
  std::vector<ByteSpan> Spans;
  size_t First = 0;
  for (size_t At = 0; At <= Tokens.size(); ++At) {
    if (At < Tokens.size() &&
        (Tokens[At].Depth > 0 || Tokens[At].Kind != Joint))
      continue;
    if (At > First)
      Spans.push_back(spanOf(First, At - 1));
    First = At + 1;
  }
  return Spans;
}

} // namespace repair::woven
