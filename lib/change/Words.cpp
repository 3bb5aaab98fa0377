#include "change/Words.h"

#include "localize/Tokens.h"
#include "support/Diff.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::change {

static std::string oneALine(Words Some) {
  std::string Text;
  for (const StringRef Word : Some) {
    for (const char Next : Word)
      Text += Next == '\n' ? '\0' : Next;
    Text += '\n';
  }
  return Text;
}

std::vector<Replacement> differences(Words Old, Words New) {
  std::vector<Replacement> All;
  for (const LineChange &Hunk : diffLines(oneALine(Old), oneALine(New)))
    All.push_back({{Hunk.OldStart - 1, Hunk.OldStart - 1 + Hunk.OldCount},
                   {Hunk.NewStart - 1, Hunk.NewStart - 1 + Hunk.NewCount}});
  return All;
}

double likeness(Words Old, Words New) {
  const double Total = Old.size() + New.size();
  double Differing = 0;
  for (const Replacement &Run : differences(Old, New))
    Differing += Run.Old.size() + Run.New.size();
  return Total > 0 ? 1 - Differing / Total : 1;
}

StringRef spelling(Words Some) {
  return Some.empty() ? StringRef()
                      : StringRef(Some.front().begin(),
                                  Some.back().end() - Some.front().begin());
}

std::string joined(Words Some) { return llvm::join(Some, " "); }

static bool isInWord(char Next) {
  return llvm::isAlnum(Next) || Next == '_' || !llvm::isASCII(Next);
}

std::vector<StringRef> codeTokensOf(StringRef Text) {
  std::vector<StringRef> Tokens;
  for (const RawToken &Token : rawTokensOf(Text))
    Tokens.push_back(Token.Text);
  return Tokens;
}

std::vector<StringRef> wordsOf(StringRef Text) {
  std::vector<StringRef> All;
  for (; !Text.empty(); Text = Text.drop_front(All.back().size()))
    All.push_back(
        Text.take_front(std::max<size_t>(Text.take_while(isInWord).size(), 1)));
  return All;
}

std::vector<std::pair<StringRef, StringRef>> wordEdits(StringRef Old,
                                                       StringRef New) {
  const std::vector<StringRef> Was = wordsOf(Old), Is = wordsOf(New);
  const auto Slice = [](StringRef Text, Words All, Span Part) {
    const auto Offset = [&](unsigned Index) -> size_t {
      return Index < All.size() ? All[Index].begin() - Text.begin()
                                : Text.size();
    };
    return Text.slice(Offset(Part.Begin), Offset(Part.End));
  };
  std::vector<Replacement> Runs;
  for (const Replacement &Run : differences(Was, Is))
    // A space between two edits is in common only by chance.
    if (!Runs.empty() &&
        Slice(Old, Was, {Runs.back().Old.End, Run.Old.Begin}) == " ")
      Runs.back() = {{Runs.back().Old.Begin, Run.Old.End},
                     {Runs.back().New.Begin, Run.New.End}};
    else
      Runs.push_back(Run);
  std::vector<std::pair<StringRef, StringRef>> Edits;
  Edits.reserve(Runs.size());
  for (const Replacement &Run : Runs)
    Edits.emplace_back(Slice(Old, Was, Run.Old), Slice(New, Is, Run.New));
  return Edits;
}

bool isName(StringRef Token) {
  static constexpr StringRef Keywords[] = {
      "if",       "else",   "for",  "while",  "do",     "switch",
      "case",     "return", "goto", "throw",  "delete", "sizeof",
      "continue", "break",  "new",  "default"};
  return !Token.empty() && !llvm::isDigit(Token.front()) &&
         llvm::all_of(Token, isInWord) && !llvm::is_contained(Keywords, Token);
}

bool isString(StringRef Token) {
  return Token.size() > 1 && Token.back() == '"';
}

bool isValue(StringRef Token) {
  if (!isName(Token))
    return !Token.empty() &&
           (isString(Token) || Token.back() == '\'' ||
            llvm::isDigit(Token.front()) ||
            (Token.size() > 1 && Token[0] == '.' && llvm::isDigit(Token[1])));
  return Token == "true" || Token == "false" ||
         (Token.size() > 1 && (llvm::none_of(Token, llvm::isLower) ||
                               (Token[0] == 'k' && llvm::isUpper(Token[1]))));
}

std::string inQuotes(StringRef Text) {
  constexpr size_t Longest = 48;
  llvm::SmallVector<StringRef> Pieces;
  llvm::SplitString(Text, Pieces);
  std::string Line = llvm::join(Pieces, " ");
  if (Line.size() > Longest) {
    size_t Size = Longest;
    while (Size > 0 && (Line[Size] & 0xC0) == 0x80)
      --Size;
    Line.replace(Size, std::string::npos, "...");
  }
  return "'" + Line + "'";
}

} // namespace repair::change
