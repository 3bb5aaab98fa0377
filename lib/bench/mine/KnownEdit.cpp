#include "bench/mine/KnownEdit.h"

#include "localize/Tokens.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::bench {
namespace {

using Spellings = std::vector<StringRef>;

bool isOneOf(StringRef Token, std::initializer_list<StringRef> Some) {
  return llvm::is_contained(Some, Token);
}

/// Drops each pair of brackets for which `IsIdle` holds, given what is before,
/// inside and after them.
void dropPairs(Spellings &Code, StringRef Open, StringRef Close,
               bool (*IsIdle)(StringRef, ArrayRef<StringRef>, StringRef)) {
  std::vector<size_t> Opened;
  for (size_t At = 0; At < Code.size(); ++At) {
    if (Code[At] == Open)
      Opened.push_back(At);
    if (Code[At] != Close || Opened.empty())
      continue;
    const size_t Start = Opened.back();
    Opened.pop_back();
    if (Start > 0 &&
        IsIdle(Code[Start - 1], ArrayRef(Code).slice(Start + 1, At - Start - 1),
               At + 1 < Code.size() ? Code[At + 1] : "")) {
      Code.erase(Code.begin() + At);
      Code.erase(Code.begin() + Start);
      At -= 2;
    }
  }
}

bool holdOneStatement(StringRef Before, ArrayRef<StringRef> Inside, StringRef) {
  return isOneOf(Before, {")", "else"}) && llvm::count(Inside, ";") == 1 &&
         Inside.back() == ";" && Inside.front() != "if";
}

bool holdAClause(StringRef Before, ArrayRef<StringRef> Inside,
                 StringRef After) {
  if ((Before == "return" && After == ";") || (Before == "(" && After == ")"))
    return true;
  return isOneOf(Before, {"(", "&&", "||", "return"}) &&
         isOneOf(After, {")", "&&", "||", ";"}) &&
         llvm::none_of(Inside, [&](StringRef Token) {
           return isOneOf(Token, {"||", "?", "=", ","});
         });
}

/// `p != NULL` becomes `p`, and `p->q == 0` becomes `!p->q`.
void shortenNullTests(Spellings &Code) {
  for (size_t At = 1; At + 2 < Code.size(); ++At) {
    if (!isOneOf(Code[At], {"==", "!="}) || Code[At + 1] != "0" ||
        !isOneOf(Code[At + 2], {")", "&&", "||", "?"}))
      continue;
    size_t Start = At;
    for (int Depth = 0; Start > 0; --Start) {
      const StringRef Last = Code[Start - 1];
      Depth += isOneOf(Last, {")", "]"}) - isOneOf(Last, {"(", "["});
      if (Depth < 0 ||
          (Depth == 0 && isOneOf(Last, {"&&", "||", "=", ";", ",", "return"})))
        break;
    }
    const bool Negates = Code[At] == "==";
    Code.erase(Code.begin() + At, Code.begin() + At + 2);
    if (Negates)
      Code.insert(Code.begin() + Start, "!");
  }
}

Spellings essenceOf(StringRef Text) {
  Spellings Code;
  for (const RawToken &Token : rawTokensOf(Text))
    Code.push_back(
        isOneOf(Token.Text, {"NULL", "nullptr", "'\\0'"}) ? "0" : Token.Text);
  dropPairs(Code, "{", "}", holdOneStatement);
  dropPairs(Code, "(", ")", holdAClause);
  shortenNullTests(Code);
  return Code;
}

/// Adds up the letters and digits that no spelling of null has, so that the
/// checksum of an edit needs no context.
uint64_t checksumOf(StringRef Text) {
  uint64_t Sum = 0;
  for (const uint64_t Next : Text.bytes())
    if (llvm::isAlnum(Next) && !StringRef("NULnulptr0").contains(Next))
      Sum += Next * Next;
  return Sum;
}

/// The start of the line before the offset's, or of a comment that is open
/// there.
size_t startAbove(StringRef Text, size_t Offset) {
  size_t Start = Text.take_front(Offset).rfind('\n') + 1;
  if (Start > 0)
    Start = Text.take_front(Start - 1).rfind('\n') + 1;
  const StringRef Above = Text.take_front(Start).take_back(2000);
  const size_t Opens = Above.rfind("/*");
  return Opens == StringRef::npos || Above.substr(Opens).contains("*/")
             ? Start
             : Start - Above.size() + Opens;
}

size_t endBelow(StringRef Text, size_t Offset) {
  for (unsigned Lines = 0; Lines < 2 && Offset < Text.size(); ++Lines)
    Offset = std::min(Text.find('\n', Offset), Text.size() - 1) + 1;
  return Offset;
}

} // namespace

KnownEdit::KnownEdit(StringRef Old, StringRef New) : Old(Old), New(New) {
  const size_t Shorter = std::min(Old.size(), New.size());
  while (Head < Shorter && Old[Head] == New[Head])
    ++Head;
  while (Head + Tail < Shorter &&
         Old[Old.size() - Tail - 1] == New[New.size() - Tail - 1])
    ++Tail;
  for (const RawToken &Token : rawTokensOf(New))
    Shift += checksumOf(Token.Text);
  for (const RawToken &Token : rawTokensOf(Old))
    Shift -= checksumOf(Token.Text);
}

bool KnownEdit::isMadeBy(ArrayRef<Edit> Edits) const {
  uint64_t Own = 0;
  bool HasComment = false;
  for (const Edit &Part : Edits) {
    const StringRef Was = Old.substr(Part.Offset, Part.Length);
    Own += checksumOf(Part.Text) - checksumOf(Was);
    for (const StringRef Side : {Was, StringRef(Part.Text)})
      HasComment |= Side.contains("/*") || Side.contains("//");
  }
  if (Own != Shift && !HasComment)
    return false;

  size_t Begin = Head, End = Old.size() - Tail;
  if (!Edits.empty()) {
    Begin = std::min<size_t>(Begin, Edits.front().Offset);
    End = std::max<size_t>(End, Edits.back().end());
  }
  Begin = startAbove(Old, Begin);
  End = endBelow(Old, End);
  const std::string Ours = applyEdits(Old.slice(Begin, End), Edits, Begin);
  const std::string Theirs =
      New.drop_back(Old.size() - End).substr(Begin).str();
  return essenceOf(Ours) == essenceOf(Theirs);
}

} // namespace repair::bench
