#include "diagnose/Values.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::diagnose {

std::optional<Operands> splitOperands(StringRef Text, StringRef Separator) {
  int Depth = 0;
  char Quote = 0;
  for (size_t Pos = 0; Pos < Text.size(); ++Pos) {
    const char Next = Text[Pos];
    if (Quote && Next == '\\')
      ++Pos;
    else if (Quote)
      Quote = Next == Quote ? '\0' : Quote;
    else if (Depth == 0 && Text.substr(Pos).starts_with(Separator))
      return Operands{Text.take_front(Pos).trim(),
                      Text.substr(Pos + Separator.size()).trim()};
    else if (Next == '"' || Next == '\'')
      Quote = Next;
    else
      Depth += int(StringRef("([{").contains(Next)) -
               int(StringRef(")]}").contains(Next));
  }
  return std::nullopt;
}

StringRef argumentsIn(StringRef Call) {
  return Call.split('(').second.rsplit(')').first.trim();
}

/// Higher for code that is more likely to be the expected value.
static int constancyOf(StringRef Code) {
  Code = Code.ltrim("-+ ");
  if (Code.empty())
    return 0;
  if (llvm::isDigit(Code[0]) || Code[0] == '"' || Code[0] == '\'' ||
      llvm::is_contained({"true", "false", "nullptr"}, Code))
    return 3;
  if (Code.contains('('))
    return Code.starts_with("std::string(\"") ? 3 : 0;
  const StringRef Name = Code.substr(Code.rfind(':') + 1);
  if (Name.contains_insensitive("expect") || Name.starts_with("want"))
    return 2;
  const bool IsNamedConstant =
      Name.size() > 1 && (llvm::none_of(Name, llvm::isLower) ||
                          (Name[0] == 'k' && llvm::isUpper(Name[1])));
  return IsNamedConstant ? 1 : 0;
}

void setCompared(TestFailure &Failed, Operands Code, Operands Values,
                 Custom Order) {
  const int Left = constancyOf(Code.first), Right = constancyOf(Code.second);
  if (Left == Right && Order == Custom::None)
    return;
  if (Left > Right)
    std::swap(Values.first, Values.second);
  Failed.ActualValue = Values.first;
  Failed.ExpectedValue = Values.second;
}

/// What follows the label and its colon, if the line starts with one of them.
static std::optional<StringRef> afterLabel(StringRef Line,
                                           ArrayRef<StringRef> Labels) {
  for (StringRef Label : Labels)
    if (StringRef Rest = Line.ltrim();
        Rest.consume_front_insensitive(Label) && Rest.ltrim().starts_with(':'))
      return Rest.ltrim().drop_front().trim();
  return std::nullopt;
}

static std::optional<Operands> labelledInOneLine(StringRef Line) {
  constexpr StringRef Label = "expected";
  const size_t Start = Line.find_insensitive(Label);
  if (Start == StringRef::npos || (Start && llvm::isAlnum(Line[Start - 1])))
    return std::nullopt;
  const StringRef Rest = Line.substr(Start + Label.size());
  if (!Rest.starts_with(' ') && !Rest.starts_with(':'))
    return std::nullopt;
  for (StringRef Word :
       {" but got ", " but was ", " got ", " got:", " Was ", " actual:"})
    if (const std::optional<Operands> Sides = splitOperands(Rest, Word))
      return Operands{Sides->first.ltrim(": ").rtrim(",; "), Sides->second};
  return std::nullopt;
}

constexpr StringRef WantedLabels[] = {"expected", "want"},
                    GotLabels[] = {"actual", "got", "received"};

/// What follows the first of these labels, in its line or else below it.
static std::optional<StringRef> valueLabelled(StringRef Text,
                                              ArrayRef<StringRef> Labels) {
  while (!Text.empty()) {
    const auto [Line, Below] = Text.split('\n');
    Text = Below;
    const std::optional<StringRef> Beside = afterLabel(Line, Labels);
    if (!Beside)
      continue;
    if (!Beside->empty())
      return Beside;
    for (const StringRef Next : llvm::split(Below, '\n'))
      if (afterLabel(Next, WantedLabels) || afterLabel(Next, GotLabels))
        return Below.take_front(Next.data() - Below.data()).rtrim();
    return Below.split("\n\n").first;
  }
  return std::nullopt;
}

void setLabelled(TestFailure &Failed) {
  std::optional<StringRef> Wanted = valueLabelled(Failed.Message, WantedLabels),
                           Got = valueLabelled(Failed.Message, GotLabels);
  if (!Wanted || !Got) {
    const auto Sides =
        labelledInOneLine(StringRef(Failed.Message).split('\n').first);
    if (!Sides)
      return;
    std::tie(Wanted, Got) = *Sides;
  }
  if (!Wanted->empty() || !Got->empty()) {
    Failed.ExpectedValue = *Wanted;
    Failed.ActualValue = *Got;
  }
}

} // namespace repair::diagnose
