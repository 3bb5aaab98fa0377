#include "validate/schemata/Snippet.h"

#include "localize/Tokens.h"

namespace repair::schemata {

using namespace clang::tok;

static bool isAnyOf(TokenKind Kind, std::initializer_list<TokenKind> Kinds) {
  return llvm::is_contained(Kinds, Kind);
}

Snippet::Snippet(StringRef Text) : Text(Text) {
  std::vector<TokenKind> Closers;
  for (const auto &[Kind, Spelling, StartsLine] : rawTokensOf(Text)) {
    if (isAnyOf(Kind, {r_paren, r_square, r_brace})) {
      Balanced &= !Closers.empty() && Closers.back() == Kind;
      if (!Closers.empty())
        Closers.pop_back();
    }
    Balanced &= Kind != unknown;
    Tokens.push_back({Kind, Spelling, static_cast<int>(Closers.size())});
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
         !cutsConditional() && llvm::none_of(Tokens, [](const Token &Tok) {
           return Tok.Depth == 0 && isAnyOf(Tok.Kind, {semi, comma, hash});
         });
}

bool Snippet::cutsConditional() const {
  int Open = 0;
  for (const auto [Hash, Name] :
       llvm::zip(Tokens, ArrayRef(Tokens).drop_front(!Tokens.empty()))) {
    if (Hash.Kind != hash)
      continue;
    Open += Name.Text.starts_with("if");
    if ((Name.Text.starts_with("el") || Name.Text == "endif") && Open == 0)
      return true;
    Open -= Name.Text == "endif";
  }
  return Open > 0;
}

bool Snippet::hasOuterCase() const {
  // The depth of each `switch` whose body is open.
  std::vector<int> Switches;
  for (const Token &Tok : Tokens) {
    if (Tok.Text == "switch")
      Switches.push_back(Tok.Depth);
    else if (Switches.empty() && (Tok.Text == "case" || Tok.Text == "default"))
      return true;
    else if (!Switches.empty() && Tok.Kind == r_brace &&
             Tok.Depth == Switches.back())
      Switches.pop_back();
  }
  return false;
}

/// As in `STEP(a)`, whose macro may bring its own `;` or braces.
static bool endsInMacroCall(ArrayRef<Snippet::Token> Tokens) {
  if (Tokens.back().Kind != r_paren)
    return false;
  do
    Tokens = Tokens.drop_back();
  while (Tokens.back().Depth > 0);
  Tokens = Tokens.drop_back();
  return !Tokens.empty() && Tokens.back().Kind == raw_identifier &&
         Tokens.back().Text == Tokens.back().Text.upper();
}

bool Snippet::isStatements() const {
  return Tokens.empty() || (Balanced && Tokens.front().Text != "else" &&
                            (isAnyOf(Tokens.back().Kind, {semi, r_brace}) ||
                             endsInMacroCall(Tokens)) &&
                            !hasOuterCase() && !cutsConditional());
}

bool Snippet::isClosedStatement() const {
  return !Tokens.empty() && isStatements() &&
         llvm::none_of(llvm::drop_end(Tokens), [](const Token &Tok) {
           return Tok.Depth == 0 &&
                  (Tok.Text == "if" || isAnyOf(Tok.Kind, {semi, r_brace}));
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
  for (size_t Less = Index - 1; Less > 0; --Less)
    if (Tokens[Less].Kind == less)
      return !Names.Callable.contains(Tokens[Less - 1].Text);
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
  for (auto [Index, Tok] : llvm::enumerate(Tokens)) {
    const TokenKind After =
        Index + 1 < Tokens.size() ? Tokens[Index + 1].Kind : eof;
    if (isAnyOf(Tok.Kind,
                {equal, plusequal, minusequal, starequal, slashequal,
                 percentequal, ampequal, pipeequal, caretequal, lesslessequal,
                 greatergreaterequal, plusplus, minusminus, l_brace, semi}))
      return false;
    if (Names.Effectful.contains(Tok.Text) && After != period)
      return false;
    if (Names.LeadToEffects.contains(Tok.Text) &&
        (After == l_square ||
         (After != arrow && isDereferenced(Tokens, Index))))
      return false;
    // Anything but a plain shift may be a stream.
    if (Names.IsCxx && isAnyOf(Tok.Kind, {lessless, greatergreater}) &&
        After != numeric_constant)
      return false;
    if (Tok.Kind == l_paren && Index > 0 &&
        opensImpureCall(Tokens, Index, Names))
      return false;
  }
  return true;
}

std::vector<StringRef> Snippet::labels() const {
  std::vector<StringRef> Names;
  for (size_t Pos = 0; Pos + 1 < Tokens.size(); ++Pos)
    if (Tokens[Pos].Kind == raw_identifier && Tokens[Pos + 1].Kind == colon &&
        Tokens[Pos].Text != "default" &&
        (Pos == 0 ||
         isAnyOf(Tokens[Pos - 1].Kind, {semi, l_brace, r_brace, colon})))
      Names.push_back(Tokens[Pos].Text);
  return Names;
}

std::vector<ByteSpan> Snippet::conditions() const {
  std::vector<ByteSpan> Spans;
  for (size_t Pos = 0; Balanced && Pos + 2 < Tokens.size(); ++Pos) {
    // A switch that is written into a macro would go wherever that is used.
    if (Tokens[Pos].Kind == hash && Tokens[Pos + 1].Text == "define")
      break;
    if (Tokens[Pos].Text != "if" || Tokens[Pos + 1].Kind != l_paren)
      continue;
    size_t Close = Pos + 2;
    while (Tokens[Close].Depth > Tokens[Pos].Depth)
      ++Close;
    if (Close > Pos + 2)
      Spans.push_back(spanOf(Pos + 2, Close - 1));
  }
  return Spans;
}

std::vector<ByteSpan> Snippet::clauses() const {
  auto AtTop = [&](std::initializer_list<TokenKind> Kinds) {
    return llvm::any_of(Tokens, [&](const Token &Tok) {
      return Tok.Depth == 0 && isAnyOf(Tok.Kind, Kinds);
    });
  };
  if (AtTop({question, equal}))
    return {};
  const TokenKind Joint = AtTop({pipepipe}) ? pipepipe : ampamp;
  std::vector<ByteSpan> Spans;
  size_t First = 0;
  for (size_t Pos = 0; Pos <= Tokens.size(); ++Pos) {
    if (Pos < Tokens.size() &&
        (Tokens[Pos].Depth > 0 || Tokens[Pos].Kind != Joint))
      continue;
    if (Pos > First)
      Spans.push_back(spanOf(First, Pos - 1));
    First = Pos + 1;
  }
  return Spans;
}

} // namespace repair::schemata
