#include "rewrite/Tidy.h"

#include "clang/Basic/CharInfo.h"

namespace repair::fix {

static void dropUnchangedTokens(Edit &Change, const Document &File) {
  const ArrayRef<Span> Old = File.tokensIn({Change.Offset, Change.end()});
  const std::vector<Span> New = tokenize(Change.Text, File.Lang);
  const StringRef Was = File.text({Change.Offset, Change.end()});
  const StringRef Now = Change.Text;
  size_t Front = 0, Back = 0;
  for (const auto &[A, B] : llvm::zip(Old, New)) {
    if (Was.take_front(A.End - Change.Offset) != Now.take_front(B.End))
      break;
    Front = B.End;
  }
  for (const auto &[A, B] : llvm::zip(llvm::reverse(Old), llvm::reverse(New))) {
    const size_t Size = Now.size() - B.Begin;
    if (Front + Size > std::min(Was.size(), Now.size()) ||
        Was.substr(A.Begin - Change.Offset) != Now.substr(B.Begin))
      break;
    Back = Size;
  }
  const auto Spare = [&] {
    return std::min(Was.size(), Now.size()) - Front - Back;
  };
  while (Spare() > 0 && Was[Front] == ' ' && Now[Front] == ' ')
    ++Front;
  while (Spare() > 0 && Was.drop_back(Back).back() == ' ' &&
         Now.drop_back(Back).back() == ' ')
    ++Back;
  Change.Offset += Front;
  Change.Length -= Front + Back;
  Change.Text = Now.slice(Front, Now.size() - Back).str();
}

static bool wouldFuse(StringRef Before, StringRef After) {
  if (Before.empty() || After.empty())
    return false;
  const char Pair[] = {Before.back(), After.front()};
  if (isAsciiIdentifierContinue(Pair[0]))
    return isAsciiIdentifierContinue(Pair[1]) || Pair[1] == '"' ||
           Pair[1] == '\'';
  static constexpr StringRef Longer[] = {"++", "--", "&&", "||", "<<",
                                         "->", "/*", "//", "==", "<:"};
  return llvm::is_contained(Longer, StringRef(Pair, 2));
}

void tidy(Edit &Change, const Document &File) {
  if (Change.Length > 0 && !Change.Text.empty() &&
      !StringRef(Change.Text).contains(';'))
    dropUnchangedTokens(Change, File);
  const StringRef Before = File.text().take_front(Change.Offset);
  const StringRef After = File.text().substr(Change.end());
  if (wouldFuse(Before, Change.Text.empty() ? After : StringRef(Change.Text)))
    Change.Text.insert(0, " ");
  if (wouldFuse(Change.Text, After))
    Change.Text += ' ';
}

std::string outcomeOf(ArrayRef<Edit> Changes, StringRef Text) {
  const size_t Begin = Changes.front().Offset, End = Changes.back().end();
  const std::string Middle = applyEdits(Text.slice(Begin, End), Changes, Begin);
  const size_t Size = Text.size() - (End - Begin) + Middle.size();
  const auto NewAt = [&](size_t Position) {
    return Position - Begin < Middle.size()
               ? Middle[Position - Begin]
               : Text[End + (Position - Begin - Middle.size())];
  };
  // The longest common start of the two texts, then the longest common end.
  size_t First = Begin;
  if (Size == Text.size() && Middle == Text.slice(Begin, End))
    return "";
  while (First < std::min(Size, Text.size()) && NewAt(First) == Text[First])
    ++First;
  size_t Common =
      std::min(Text.size() - End, std::min(Size, Text.size()) - First);
  while (First + Common < std::min(Size, Text.size()) &&
         NewAt(Size - Common - 1) == Text[Text.size() - Common - 1])
    ++Common;
  std::string Outcome = concat(Changes.front().File, ":", std::to_string(First),
                               ":", std::to_string(Common), ":");
  for (size_t Index = First; Index < Size - Common; ++Index)
    Outcome += NewAt(Index);
  return Outcome;
}

} // namespace repair::fix
