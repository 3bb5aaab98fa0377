#include "generate/donors/Values.h"

#include "llvm/ADT/StringExtras.h"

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
  void add(std::string New, const Facts &Why, bool FromTest = false);
  /// The length of the character, escape or conversion at the position.
  size_t unitAt(size_t Position) const;
  std::string with(size_t Position, size_t Size, StringRef New) const {
    return concat(Text.take_front(Position), New, Text.substr(Position + Size));
  }
  void addWord(size_t Position, StringRef Word);

  const Scope &Here;
  const StringRef Text;
  const bool IsFormat;
};

} // namespace

static std::string conversionsIn(StringRef Format) {
  std::string Found;
  for (size_t Position = Format.find('%'); Position != StringRef::npos;) {
    const size_t End =
        Format.find_first_of("diouxXeEfFgGaAcspn%[", Position + 1);
    Found += Format.slice(Position, End == StringRef::npos ? End : End + 1);
    Position = End == StringRef::npos ? End : Format.find('%', End + 1);
  }
  return Found;
}

void Rewordings::add(std::string New, const Facts &Why, bool FromTest) {
  if (New == Text ||
      (IsFormat && (New.empty() || conversionsIn(New) != conversionsIn(Text))))
    return;
  Found.push_back({{std::move(New)}, Why});
  Found.back().FromTest = FromTest;
}

size_t Rewordings::unitAt(size_t Position) const {
  const StringRef Rest = Text.substr(Position + 1);
  if (Text[Position] == '%' && IsFormat)
    return std::min(Rest.find_first_of("diouxXeEfFgGaAcspn%]"),
                    Rest.size() - 1) +
           2;
  if (Text[Position] == '\\')
    return 2 + (Rest.starts_with("x") || Rest.starts_with("u") ||
                        llvm::isDigit(Rest.front())
                    ? Rest.drop_front().take_while(llvm::isHexDigit).size()
                    : 0);
  return 1 + Rest.take_while([](char C) { return (C & 0xC0) == 0x80; }).size();
}

void Rewordings::addSpacing() {
  StringRef Bare = Text;
  const bool EndsLine = Bare.consume_back("\\n");
  add(EndsLine ? Bare.str() : concat(Text, "\\n"),
      EndsLine ? "string.drops-line-end" : "string.adds-line-end");
  add(concat(Bare, " "), "string.ends-in-space");
  if (Text.ends_with(" "))
    add(concat(Text.rtrim(' '), "\\n"), "string.line-end-for-space");
  for (size_t Position = 0; Position < Text.size();
       Position += unitAt(Position)) {
    const StringRef Unit = Text.substr(Position, unitAt(Position));
    if (Text.substr(Position).starts_with("/n"))
      add(with(Position, 2, "\\n"), "string.backslash-for-slash");
    if (Unit == " " || Unit == "\\t" || Unit == "\\n") {
      add(with(Position, Unit.size(), ""),
          Position == 0 ? "string.drops-leading-space" : "string.drops-space");
      add(with(Position, Unit.size(), Unit == " " ? "\\n" : " "),
          "string.other-space");
    }
    if (Position > 0 && Unit.starts_with("%") && Text[Position - 1] != ' ')
      add(with(Position, 0, " "), "string.space-before-conversion");
  }
  if (IsFormat && Text.starts_with("%c"))
    add(concat(" ", Text), "string.skips-space-before-character");
}

void Rewordings::addWord(size_t Position, StringRef Word) {
  const auto Offer = [&](StringRef New, const Facts &Why,
                         bool FromTest = false) {
    add(with(Position, Word.size(), New), Why, FromTest);
  };
  int64_t Number = 0;
  if (!Word.getAsInteger(10, Number) && Word.size() < 18) {
    for (int64_t New :
         {Number + 1, Number - 1, int64_t(0), int64_t(-1), -Number})
      Offer(std::to_string(New), "string.near-number");
    for (StringRef New : Here.Failure.Numbers)
      Offer(New, "string.number-in-failure", true);
    return;
  }
  Offer(Word.upper(), "string.other-case");
  Offer(Word.lower(), "string.other-case");
  Offer(Word.take_front().upper() + Word.drop_front().lower(),
        "string.other-case");
  for (StringRef New : Here.Failure.Words)
    if (const double Alike = similarity(New, Word); Alike >= ConfusableNames)
      Offer(New, measure("string.word-in-failure", Alike),
            !New.equals_insensitive(Word));
}

void Rewordings::addWords() {
  for (size_t Position = 0; Position < Text.size();) {
    const bool Negative = Text[Position] == '-' && Position + 1 < Text.size() &&
                          llvm::isDigit(Text[Position + 1]);
    const size_t Size =
        Text.substr(Position + Negative)
            .take_while([](char C) { return llvm::isAlnum(C) || C == '\''; })
            .size();
    if (Size > 0)
      addWord(Position, Text.substr(Position, Size + Negative));
    Position += Size > 0 ? Size + Negative : unitAt(Position);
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
      add(New.str(), {Other.Why, measure("string.written-elsewhere",
                                         similarity(New, Text))});
    }
  }
  for (StringRef New : Here.Failure.Phrases)
    add(concat(New, New.ends_with(End) ? "" : End),
        measure("string.phrase-in-failure", similarity(New, Bare)), true);
}

/// For a string that lists characters, as `strchr` and `find_first_of` take.
void Rewordings::addCharacters() {
  const size_t Marks = llvm::count_if(Text, clang::isPunctuation);
  const bool Distinct = llvm::all_of(
      Text, [&](char C) { return C == '\\' || Text.count(C) == 1; });
  const bool IsSet =
      !IsFormat && Text.size() > 1 && (Distinct || 2 * Marks > Text.size());
  if (Text.size() <= 40)
    for (size_t Position = 0; Position < Text.size();
         Position += unitAt(Position))
      add(with(Position, unitAt(Position), ""),
          measure(IsSet ? "string.drops-one-of-a-set"
                        : "string.drops-one-character",
                  Text.size()));
  const auto Append = [&](StringRef Character, const char *Fact,
                          bool FromTest = false) {
    if (!Text.contains(Character))
      add(concat(Text, Character), Fact, FromTest);
  };
  for (const char &Mark : Here.Failure.Marks)
    Append(StringRef(&Mark, 1),
           IsSet ? "string.adds-failure-mark-to-set"
                 : "string.adds-failure-mark",
           true);
  if (!IsSet)
    return;
  if (Marks > 0) {
    for (const char &Mark : StringRef("!#$%&'()*+,-./:;<=>?@[]^_`{|}~ "))
      Append(StringRef(&Mark, 1), "string.adds-mark-to-set");
    for (StringRef Escape : {"\\t", "\\n", "\\r", "\\\"", "\\\\"})
      Append(Escape, "string.adds-mark-to-set");
  }
  // A short word has no letter twice either.
  constexpr size_t LongestWord = 9;
  if (!llvm::is_sorted(Text) && !(Distinct && Text.size() > LongestWord))
    return;
  for (const StringRef Letters :
       {"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"})
    if (Text.find_first_of(Letters) != StringRef::npos)
      for (const char &Letter : Letters)
        Append(StringRef(&Letter, 1), "string.adds-letter-to-set");
}

Donors otherStrings(const Scope &Here, const Node &Old, size_t Limit) {
  const auto *Literal = cast<StringLiteral>(Old.Syntax);
  Donors Found;
  for (unsigned Part = 0; Part < Literal->getNumConcatenated(); ++Part) {
    const std::optional<Span> Token = Old.token(Literal->getStrTokenLoc(Part));
    const auto [Prefix, Rest] =
        (Token ? Old.File->text(*Token) : "").split('"');
    if (!Rest.ends_with("\"") || Prefix.ends_with("R") || Rest.contains('\n'))
      continue;
    Rewordings Others(Here, Rest.drop_back(), isFormat(Old));
    Others.addSpacing();
    Others.addWords();
    Others.addPhrases();
    Others.addCharacters();
    for (const Donor &Offer : Others.Found)
      Found.push_back(Offer.derive({Old.File->excerpt(
          Old.Bytes,
          Old.File->replace(*Token, concat(Prefix, "\"", Offer.Text, "\"")))}));
  }
  return ranked(std::move(Found), Limit);
}

} // namespace repair::fix
