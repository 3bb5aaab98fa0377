#include "driver/VaryLiterals.h"

#include "support/Masking.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// A number, or a word or other character of a string.
struct Piece {
  StringRef Text, Literal;
};

/// A format is left alone, as its arguments would no longer fit.
bool isPlainString(StringRef Token) {
  return Token.starts_with('"') && change::isString(Token) &&
         !Token.contains('%');
}

std::optional<int64_t> decimalIn(StringRef Text) {
  int32_t Value = 0;
  if (Text.getAsInteger(10, Value) || std::to_string(Value) != Text)
    return std::nullopt;
  return Value;
}

void addPieces(StringRef Literal, std::vector<Piece> &To) {
  if (decimalIn(Literal))
    To.push_back({Literal, Literal});
  if (!isPlainString(Literal))
    return;
  for (StringRef Rest = Literal.drop_front().drop_back(); !Rest.empty();) {
    const bool IsEscape = Rest.front() == '\\';
    // Letters after an escape may be its digits.
    const size_t Start = IsEscape ? 2 : 0;
    const StringRef Next = Rest.take_front(std::max<size_t>(
        Start + Rest.substr(Start).take_while(llvm::isAlnum).size(), 1));
    if (!IsEscape && llvm::isPrint(Next.front()))
      To.push_back({Next, Literal});
    Rest = Rest.substr(Next.size());
  }
}

std::vector<std::string> neighboursOf(StringRef Text) {
  if (const auto Value = decimalIn(Text))
    return {std::to_string(*Value + 1),
            std::to_string(*Value > 0 ? *Value - 1 : 9),
            std::to_string(*Value * 10 + 7)};
  if (!llvm::isAlnum(Text.front()))
    return {(Text + Text).str(), "x"};
  return {(Text + "x").str(),
          (Text.front() == 'q' ? "z" : "q") + Text.drop_front().str()};
}

/// The last first.
std::vector<Piece> piecesUpTo(const change::Version &Code, unsigned Line) {
  constexpr unsigned MostStatements = 6;
  const auto Before = Code.statements().take_while([&](const auto &Each) {
    return Code.lineOf(Each.Tokens.front()) <= Line;
  });
  std::vector<Piece> Pieces;
  for (const change::Statement &Each :
       llvm::reverse(Before.take_back(MostStatements))) {
    if (!Each.Runs || Each.Function != Before.back().Function)
      break;
    // A note would show it altered and out of its context, past any masking.
    if (!findSecrets(change::spelling(Each.Tokens), TextKind::Prose).empty())
      continue;
    for (const auto [Index, Token] : llvm::enumerate(Each.Tokens))
      // An index or a size is no input.
      if (Index == 0 || Each.Tokens[Index - 1] != "[")
        addPieces(Token, Pieces);
  }
  return Pieces;
}

} // namespace

std::vector<VariedLiteral> varyLiterals(const std::string &File,
                                        const change::Version &Code,
                                        unsigned Line) {
  llvm::MapVector<StringRef, std::vector<Piece>> Alike;
  for (const Piece &Each : piecesUpTo(Code, Line))
    Alike[Each.Text].push_back(Each);

  std::vector<VariedLiteral> Varied;
  for (const auto &[Text, Places] : Alike)
    for (const std::string &New : neighboursOf(Text)) {
      const StringRef First = Places.front().Literal;
      std::vector<Edit> Edits, InFirst;
      for (const Piece &Each : Places) {
        Edits.push_back({File, unsigned(Each.Text.begin() - Code.text().data()),
                         unsigned(Text.size()), New});
        if (Each.Literal.begin() == First.begin())
          InFirst.push_back(Edits.back());
      }
      Varied.push_back(
          {makePatch(std::move(Edits)).value_or(Patch()), First.str(),
           applyEdits(First, InFirst, First.begin() - Code.text().data()),
           Code.lineOf(First)});
    }
  return Varied;
}

} // namespace repair
