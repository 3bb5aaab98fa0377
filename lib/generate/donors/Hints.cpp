#include "generate/donors/Hints.h"
#include "support/Masking.h"
#include "support/SecretShapes.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

template <class List, class T>
static void addHint(List &To, const T &Hint, size_t Limit) {
  if (To.size() < Limit && !llvm::is_contained(To, Hint))
    To.push_back(Hint);
}

/// Whether the text can stand between double quotes as it is.
static bool isLiteralText(StringRef Text) {
  for (size_t Position = 0; Position < Text.size(); ++Position) {
    if (!llvm::isPrint(Text[Position]) || Text[Position] == '"')
      return false;
    if (Text[Position] == '\\' &&
        (++Position == Text.size() ||
         !StringRef("nrt\\\"'0").contains(Text[Position])))
      return false;
  }
  return !Text.empty() && Text.size() <= 60;
}

static std::vector<StringRef> quotedIn(StringRef Line) {
  std::vector<StringRef> Found;
  size_t Open = StringRef::npos;
  for (size_t Position = 0; Position < Line.size();
       Position += 1 + (Line[Position] == '\\')) {
    if (Line[Position] != '"')
      continue;
    if (Open != StringRef::npos)
      Found.push_back(Line.slice(Open + 1, Position));
    Open = Open == StringRef::npos ? Position : StringRef::npos;
  }
  return Found;
}

static void addWords(StringRef Line, Hints &To) {
  const auto InWord = [](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '\'';
  };
  for (size_t Position = Line.find_if(InWord); Position != StringRef::npos;) {
    const StringRef Run = Line.substr(Position).take_while(InWord);
    const StringRef Word = Run.trim('\'');
    const char Before = Position > 0 ? Line[Position - 1] : ' ';
    // A number after a colon or a full stop is a line, a column or a fraction.
    if (!Word.empty() && !llvm::all_of(Word, llvm::isDigit))
      addHint(To.Words, Word, 400);
    else if (Word == Run && Word.size() <= 18 && Before != ':' &&
             Before != '.' && (Word == "0" || Word.front() != '0'))
      addHint(To.Numbers,
              Line.slice(Position - (Before == '-'), Position + Word.size()),
              16);
    Position = Line.find_if(InWord, Position + Run.size());
  }
}

/// A key need not have a known shape, and a hash cannot be told from one. A
/// line that ends as a statement does is the test's own code.
static void findOpaqueValues(StringRef Line, std::vector<StringRef> &Found) {
  const auto InValue = [](char C) {
    return llvm::isAlnum(C) || StringRef("+/=-").contains(C);
  };
  if (Line.rtrim().ends_with(";"))
    return;
  while (!(Line = Line.drop_until(InValue)).empty()) {
    const StringRef Value = Line.take_while(InValue);
    if (Value.size() >= 16 && llvm::any_of(Value, llvm::isAlpha) &&
        randomnessOf(Value) > 0.25)
      Found.push_back(Value);
    Line = Line.drop_front(Value.size());
  }
}

/// With a byte that no hint takes in the place of each secret's.
static std::string withSecretsBlanked(StringRef Text) {
  rememberSecretsIn(Text);
  std::vector<StringRef> Secrets = findSecrets(Text, TextKind::Code);
  for (StringRef Line : llvm::split(Text, '\n'))
    findOpaqueValues(Line, Secrets);
  std::string Blanked = Text.str();
  for (StringRef Secret : Secrets)
    Blanked.replace(Secret.data() - Text.data(), Secret.size(), Secret.size(),
                    '\1');
  return Blanked;
}

bool Hints::mentions(StringRef Member) const {
  constexpr size_t Telling = 6;
  Member.consume_front("m_");
  Member = Member.trim('_');
  return Member.size() >= Telling && llvm::any_of(Words, [&](StringRef Word) {
           return Word.contains_insensitive(Member);
         });
}

Hints::Hints(StringRef FailureText)
    : Text(withSecretsBlanked(FailureText.take_front(1 << 15))) {
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.trim();
    addWords(Line, *this);
    for (StringRef Quoted : quotedIn(Line))
      if (isLiteralText(Quoted))
        addHint(Phrases, Quoted.str(), 48);
    if (isLiteralText(Line) && Line.size() <= 40 && !Line.ends_with(":") &&
        !Line.ends_with(";"))
      addHint(Phrases, Line.str(), 48);
  }
  for (const std::string &Phrase : Phrases)
    for (char Letter : Phrase)
      if (clang::isPunctuation(Letter) && !StringRef("\\\"'").contains(Letter))
        addHint(Marks, Letter, 16);
}

} // namespace repair::fix
