#include "generate/Traits.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

/// Keywords and punctuation stand for themselves.
static StringRef classOf(StringRef Token) {
  static const llvm::StringMap<StringRef> Words = {
      {"if", "if"},         {"else", "else"},
      {"while", "loop"},    {"for", "loop"},
      {"return", "return"}, {"goto", "goto"},
      {"break", "break"},   {"continue", "continue"},
      {"throw", "throw"},   {"case", "case"},
      {"sizeof", "sizeof"}, {"NULL", "null"},
      {"nullptr", "null"},  {"true", "truth"},
      {"false", "truth"},   {"TRUE", "truth"},
      {"FALSE", "truth"},   {"0", "0"},
      {"1", "1"},           {"2", "2"}};
  if (const auto Found = Words.find(Token); Found != Words.end())
    return Found->second;
  if (Token.empty() || llvm::isDigit(Token.front()))
    return "number";
  if (Token.back() == '"' || Token.back() == '\'')
    return Token.back() == '"' ? "string" : "character";
  if (!isAsciiIdentifierStart(Token.front()) && isASCII(Token.front()))
    return Token;
  return Token.size() > 1 && llvm::none_of(Token, llvm::isLower) ? "constant"
                                                                 : "name";
}

static void stateToken(StringRef Prefix, StringRef Token,
                       Traits::Visitor State) {
  State(llvm::SmallString<32>({Prefix, classOf(Token)}), 1);
}

static StringRef kindOf(const SuspectLine &Line) {
  if (Line.Statements.empty())
    return !Line.Conditions.empty()   ? "line.continues-a-condition"
           : Line.Expressions.empty() ? "line.has-no-code"
                                      : "line.continues-a-statement";
  const Node &Own = *Line.Statements.front();
  return Own.is<IfStmt>()     ? "line.is-an-if"
         : Own.isLoop()       ? "line.is-a-loop"
         : Own.leaves()       ? "line.leaves"
         : Own.is<DeclStmt>() ? "line.declares"
         : Own.isAssignment() ? "line.assigns"
         : Own.isAssertion()  ? "line.asserts"
         : callOf(Own)        ? "line.calls"
                              : "line.is-another-statement";
}

Traits::Traits(const SuspectLine &Line)
    : Line(Line), Tokens(Line.Index.usage()), Kind(kindOf(Line)) {
  if (!Line.Bodies.empty()) {
    First = Line.File.lineOf(Line.Bodies.front()->Bytes.Begin);
    Last = Line.File.lineOf(Line.Bodies.front()->Bytes.End);
  }
}

void Traits::ofPlace(const Edit &Main, Visitor State) const {
  const Document &File = Line.File;
  State(Kind, 1);
  State("line.expressions", Line.Expressions.size());
  State("line.lines-into-its-function", Line.Number - First);
  State("line.lines-to-its-end", double(Last) - Line.Number);
  State("place.lines-below", double(File.lineOf(Main.Offset)) - Line.Number);
  stateToken("after.", File.text(File.tokenBefore(Main.Offset)), State);
  for (const Span Next : File.tokensIn({Main.end(), ~0U}).take_front())
    stateToken("before.", File.text(Next), State);
}

/// Of the names that an edit brings in, the one that belongs least tells most.
void Traits::ofNames(ArrayRef<StringRef> Added, ArrayRef<StringRef> Dropped,
                     unsigned Where, Visitor State) const {
  constexpr unsigned Far = 1000;
  unsigned Count = 0, Farthest = 0, Above = 0, Below = 0, Nearest = Far;
  size_t InFile = Far, InFunction = Far;
  for (const StringRef Name : Added) {
    if (const StringRef Class = classOf(Name);
        (Class != "name" && Class != "constant") ||
        llvm::is_contained(Dropped, Name))
      continue;
    ++Count;
    const ArrayRef<unsigned> All = Tokens.linesOf(Name);
    const unsigned *Later = llvm::lower_bound(All, Where);
    const unsigned Up = Later == All.begin() ? Far : Where - Later[-1],
                   Down = Later == All.end() ? Far : *Later - Where;
    Above = std::max(Above, Up);
    Below = std::max(Below, Down);
    Farthest = std::max(Farthest, std::min(Up, Down));
    Nearest = std::min({Nearest, Up, Down});
    InFile = std::min(InFile, All.size());
    InFunction =
        std::min<size_t>(InFunction, llvm::upper_bound(All, Last) -
                                         llvm::lower_bound(All, First));
  }
  if (Count == 0)
    return;
  State("names.new", Count);
  State("names.farthest", Farthest);
  State("names.nearest", Nearest);
  State("names.farthest-above", Above);
  State("names.farthest-below", Below);
  State("names.fewest-uses-in-file", InFile);
  State("names.fewest-uses-in-function", InFunction);
}

static void stateEcho(StringRef Prefix, const Usage::Echo &Found,
                      Traits::Visitor State) {
  if (Found.Count == 0)
    return;
  for (const auto &[Name, Size] :
       {std::pair<StringRef, unsigned>("copies", Found.Count),
        {"tokens-before", Found.Before},
        {"tokens-after", Found.After},
        {"tokens-around", Found.Before + Found.After},
        {"lines-away", Found.Lines}})
    State(llvm::SmallString<32>({Prefix, Name}), Size);
}

void Traits::of(const Patch &Change, Visitor State) const {
  const Document &File = Line.File;
  State("shape.edits", Change.size());
  const Edit &Main = *std::ranges::max_element(
      Change, {}, [](const Edit &Part) { return Part.Text.size(); });
  if (Main.File != File.Name)
    return;
  ofPlace(Main, State);

  const Span Bytes{Main.Offset, Main.end()};
  SmallVector<StringRef, 16> Added, Dropped;
  for (const Span Word : tokenize(Main.Text, File.Lang))
    Added.push_back(StringRef(Main.Text).slice(Word.Begin, Word.End));
  for (const Span Word : File.tokensIn(Bytes))
    Dropped.push_back(File.text(Word));
  State("shape.tokens-added", Added.size());
  State("shape.tokens-dropped", Dropped.size());
  constexpr size_t Few = 12;
  for (const StringRef Token : ArrayRef(Added).take_front(Few))
    stateToken("adds.", Token, State);
  for (const StringRef Token : ArrayRef(Dropped).take_front(Few))
    stateToken("drops.", Token, State);
  ofNames(Added, Dropped, File.lineOf(Main.end()), State);

  stateEcho("new-code.", Tokens.echoOf(Added, Bytes), State);
  const auto [Old, IsNew] = OldEchoes.try_emplace(Bytes);
  if (IsNew)
    Old->second = Tokens.echoOf(Dropped, Bytes);
  stateEcho("old-code.", Old->second, State);
}

} // namespace repair::fix
