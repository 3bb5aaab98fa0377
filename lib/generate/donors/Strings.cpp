#include "generate/donors/Values.h"

#include "llvm/ADT/StringExtras.h"
#include <cmath>

namespace repair::fix {
namespace {

/// Collects other contents for one string literal.
class Rewordings {
public:
  Rewordings(const Scope &Here, StringRef Text, bool IsFormat)
      : Here(Here), Text(Text), IsFormat(IsFormat) {}

  void addSpacing();
  void addWords();
  void addPhrases();
  void addCharacters();

  Donors Found;

private:
  void add(std::string New, double Weight, bool FromTest = false);
  /// The length of the character, escape or conversion at the position.
  size_t unitAt(size_t At) const;
  std::string with(size_t At, size_t Size, StringRef New) const {
    return concat(Text.take_front(At), New, Text.substr(At + Size));
  }
  void addWord(size_t At, StringRef Word);

  const Scope &Here;
  const StringRef Text;
  const bool IsFormat;
};

} // namespace

static std::string conversionsIn(StringRef Format) {
  std::string Found;
  for (size_t At = Format.find('%'); At != StringRef::npos;) {
    const size_t End = Format.find_first_of("diouxXeEfFgGaAcspn%[", At + 1);
    Found += Format.slice(At, End == StringRef::npos ? End : End + 1);
    At = End == StringRef::npos ? End : Format.find('%', End + 1);
  }
  return Found;
}

void Rewordings::add(std::string New, double Weight, bool FromTest) {
  if (New == Text ||
      (IsFormat && (New.empty() || conversionsIn(New) != conversionsIn(Text))))
    return;
  Found.push_back({{std::move(New)}, Weight});
  Found.back().FromTest = FromTest;
}

size_t Rewordings::unitAt(size_t At) const {
  const StringRef Rest = Text.substr(At + 1);
  if (Text[At] == '%' && IsFormat)
    return std::min(Rest.find_first_of("diouxXeEfFgGaAcspn%]"),
                    Rest.size() - 1) +
           2;
  if (Text[At] == '\\')
    return 2 + (Rest.starts_with("x") || Rest.starts_with("u") ||
                        llvm::isDigit(Rest.front())
                    ? Rest.drop_front().take_while(llvm::isHexDigit).size()
                    : 0);
  return 1 + Rest.take_while([](char C) { return (C & 0xC0) == 0x80; }).size();
}

void Rewordings::addSpacing() {
  StringRef Bare = Text;
  const bool EndsLine = Bare.consume_back("\\n");
  add(EndsLine ? Bare.str() : concat(Text, "\\n"), EndsLine ? .15 : .4);
  add(concat(Bare, " "), .2);
  add(concat(Text.rtrim(' '), "\\n"), Text.ends_with(" ") ? .3 : 0);
  for (size_t At = 0; At < Text.size(); At += unitAt(At)) {
    const StringRef Unit = Text.substr(At, unitAt(At));
    if (Text.substr(At).starts_with("/n"))
      add(with(At, 2, "\\n"), 3);
    if (Unit == " " || Unit == "\\t" || Unit == "\\n") {
      add(with(At, Unit.size(), ""), At == 0 ? .4 : .05);
      add(with(At, Unit.size(), Unit == " " ? "\\n" : " "), .08);
    }
    if (At > 0 && Unit.starts_with("%") && Text[At - 1] != ' ')
      add(with(At, 0, " "), .2);
  }
  if (IsFormat && Text.starts_with("%c"))
    add(concat(" ", Text), .4);
}

void Rewordings::addWord(size_t At, StringRef Word) {
  const auto Offer = [&](StringRef New, double Weight, bool FromTest = false) {
    add(with(At, Word.size(), New), Weight, FromTest);
  };
  int64_t Number = 0;
  if (!Word.getAsInteger(10, Number) && Word.size() < 18) {
    for (int64_t New :
         {Number + 1, Number - 1, int64_t(0), int64_t(-1), -Number})
      Offer(std::to_string(New), .25);
    for (StringRef New : Here.Failure.Numbers)
      Offer(New, .15, true);
    return;
  }
  Offer(Word.upper(), .1);
  Offer(Word.lower(), .1);
  Offer(Word.take_front().upper() + Word.drop_front().lower(), .1);
  for (StringRef New : Here.Failure.Words)
    if (const double Alike = similarity(New, Word); Alike >= 0.5)
      Offer(New, 2 * std::pow(Alike, 3), !New.equals_insensitive(Word));
}

void Rewordings::addWords() {
  for (size_t At = 0; At < Text.size();) {
    const bool Negative =
        Text[At] == '-' && At + 1 < Text.size() && llvm::isDigit(Text[At + 1]);
    const size_t Size =
        Text.substr(At + Negative)
            .take_while([](char C) { return llvm::isAlnum(C) || C == '\''; })
            .size();
    if (Size > 0)
      addWord(At, Text.substr(At, Size + Negative));
    At += Size > 0 ? Size + Negative : unitAt(At);
  }
}

void Rewordings::addPhrases() {
  const StringRef End = Text.ends_with("\\n") ? "\\n" : "";
  const StringRef Bare = Text.drop_back(End.size());
  for (const Donor &Other : Here.constants()) {
    const StringRef Literal = Other.Text;
    if (Other.From == Origin::Literal && Literal.starts_with("\"") &&
        Literal.count('"') == 2) {
      const StringRef New = Literal.drop_front().drop_back();
      add(New.str(), Other.Weight * (0.4 + similarity(New, Text)));
    }
  }
  for (StringRef New : Here.Failure.Phrases)
    add(concat(New, New.ends_with(End) ? "" : End),
        0.06 + std::pow(similarity(New, Bare), 2), true);
}

/// For a string that lists characters, as `strchr` and `find_first_of` take.
void Rewordings::addCharacters() {
  const size_t Marks = llvm::count_if(Text, clang::isPunctuation);
  const bool Distinct = llvm::all_of(
      Text, [&](char C) { return C == '\\' || Text.count(C) == 1; });
  const bool IsSet =
      !IsFormat && Text.size() > 1 && (Distinct || 2 * Marks > Text.size());
  if (Text.size() <= 40)
    for (size_t At = 0; At < Text.size(); At += unitAt(At))
      add(with(At, unitAt(At), ""), (IsSet ? .8 : .2) / Text.size());
  const auto Append = [&](StringRef Character, double Weight, bool FromTest) {
    if (!Text.contains(Character))
      add(concat(Text, Character), Weight, FromTest);
  };
  for (const char &Mark : Here.Failure.Marks)
    Append(StringRef(&Mark, 1), IsSet ? .1 : .01, true);
  if (!IsSet)
    return;
  for (const char &Mark : StringRef("!#$%&'()*+,-./:;<=>?@[]^_`{|}~ "))
    Append(StringRef(&Mark, 1), Marks > 0 ? .03 : 0, false);
  for (StringRef Escape : {"\\t", "\\n", "\\r", "\\\"", "\\\\"})
    Append(Escape, Marks > 0 ? .03 : 0, false);
  for (const char &Letter : StringRef("abcdefghijklmnopqrstuvwxyz"))
    Append(StringRef(&Letter, 1), llvm::is_sorted(Text) ? .01 : 0, false);
}

Donors otherStrings(const Scope &Here, const Node &Old, size_t Limit) {
  const auto *Literal = cast<StringLiteral>(Old.Syntax);
  Donors Found;
  for (unsigned Part = 0; Part < Literal->getNumConcatenated(); ++Part) {
    const std::optional<Span> Token = Old.token(Literal->getStrTokenLoc(Part));
    const auto [Prefix, Rest] = (Token ? Old.In->text(*Token) : "").split('"');
    if (!Rest.ends_with("\"") || Prefix.ends_with("R") || Rest.contains('\n'))
      continue;
    Rewordings Others(Here, Rest.drop_back(), isFormat(Old));
    Others.addSpacing();
    Others.addWords();
    Others.addPhrases();
    Others.addCharacters();
    for (const Donor &Next : Others.Found)
      Found.push_back(Next.derive({Old.In->excerpt(
          Old.Bytes,
          Old.In->replace(*Token, concat(Prefix, "\"", Next.Text, "\"")))}));
  }
  return ranked(std::move(Found), Limit);
}

} // namespace repair::fix
