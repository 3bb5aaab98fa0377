// Finds known secrets by n-gram matching (shingling).
//
// A program may print a secret quoted, wrapped, encoded or cut short, so a
// search for the whole value would miss it. Each spelling of the value is
// reduced to its letters and digits, and every run of 8 is remembered:
// "k3y-Xq81Zp0" gives k3yXq81Z, 3yXq81Zp and yXq81Zp0. Any 8 consecutive
// letters and digits of the secret are then found, whatever stands between
// them. An 8-gram is its own 64-bit key, so there are no collisions.
#include "support/Masking.h"

#include "support/SecretShapes.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include <mutex>
#include <set>
#include <shared_mutex>

namespace repair {
namespace {

/// A piece is this many letters and digits in a row. What stands between them
/// is passed over, so that quotes, escapes and line breaks hide nothing.
constexpr size_t PieceLength = sizeof(uint64_t);
/// Passwords are made of words, which code has too, so more of those must
/// match.
constexpr size_t WordyPieceLength = 12;
constexpr size_t RandomWordLength = 24;

struct KnownSecrets {
  std::shared_mutex Lock;
  std::set<std::string, std::less<>> Values;
  llvm::DenseSet<uint64_t> Pieces;
};

KnownSecrets &knownSecrets() {
  static KnownSecrets Known;
  return Known;
}

/// Calls `Visit` with each piece, and the offsets of its start and its end.
template <class Visitor> void forEachPiece(StringRef Text, Visitor Visit) {
  uint64_t Piece = 0;
  size_t Starts[PieceLength] = {}, Count = 0;
  for (size_t Pos = 0; Pos < Text.size(); ++Pos) {
    if (!llvm::isAlnum(Text[Pos]))
      continue;
    Piece = Piece << 8 | Text[Pos];
    Starts[Count++ % PieceLength] = Pos;
    if (Count >= PieceLength)
      Visit(Piece, Starts[Count % PieceLength], Pos + 1);
  }
}

/// The forms in which a program may print the value.
std::vector<std::string> spellingsOf(StringRef Value) {
  std::string InUrl, InHtml;
  for (const char Byte : Value)
    if (llvm::isAlnum(Byte) || StringRef("-._~").contains(Byte))
      InUrl += Byte;
    else
      InUrl += "%" + llvm::toHex(StringRef(&Byte, 1));
  llvm::raw_string_ostream Html(InHtml);
  llvm::printHTMLEscaped(Value, Html);
  std::vector<std::string> Spellings{Value.str(), InUrl, InHtml};
  // Base64 depends on where in a group of three bytes the value starts.
  for (size_t Skipped = 0; Skipped < 3; ++Skipped)
    Spellings.push_back(llvm::encodeBase64(Value.substr(Skipped)));
  return Spellings;
}

bool isTellingPiece(StringRef Piece) {
  return llvm::any_of(Piece, llvm::isDigit) ||
         llvm::count_if(Piece, llvm::isUpper) > 2 ||
         static_cast<size_t>(llvm::count_if(Piece, llvm::isAlpha)) >=
             WordyPieceLength;
}

void findKnownSecrets(StringRef Text, std::vector<StringRef> &Found) {
  KnownSecrets &Known = knownSecrets();
  const std::shared_lock Guard(Known.Lock);
  if (Known.Values.empty())
    return;
  // The pieces of a longer value find it.
  for (StringRef Value : Known.Values)
    if (Value.size() < 4 * WordyPieceLength)
      for (size_t Pos = Text.find(Value); Pos != StringRef::npos;
           Pos = Text.find(Value, Pos + Value.size()))
        Found.push_back(Text.substr(Pos, Value.size()));

  size_t ChainStart = 0, ChainEnd = 0;
  auto EndChain = [&] {
    if (ChainEnd && isTellingPiece(Text.slice(ChainStart, ChainEnd)))
      Found.push_back(Text.slice(ChainStart, ChainEnd));
    ChainEnd = 0;
  };
  forEachPiece(Text, [&](uint64_t Piece, size_t Start, size_t End) {
    if (!Known.Pieces.contains(Piece))
      return EndChain();
    if (!ChainEnd)
      ChainStart = Start;
    ChainEnd = End;
  });
  EndChain();
}

void findRandomWords(StringRef Text, std::vector<StringRef> &Found) {
  while (!(Text = Text.drop_until(llvm::isAlnum)).empty()) {
    const StringRef Word = Text.take_while(llvm::isAlnum);
    const bool IsMangledName = Word.starts_with("ZN") || Word.starts_with("ZS");
    if (Word.size() >= RandomWordLength && !IsMangledName && looksRandom(Word))
      Found.push_back(Word);
    Text = Text.drop_front(Word.size());
  }
}

} // namespace

void rememberSecret(StringRef Value) {
  KnownSecrets &Known = knownSecrets();
  const std::unique_lock Guard(Known.Lock);
  if (Value.empty() || !Known.Values.emplace(Value).second)
    return;
  for (const std::string &Spelling : spellingsOf(Value))
    forEachPiece(Spelling, [&](uint64_t Piece, size_t, size_t) {
      Known.Pieces.insert(Piece);
    });
}

void rememberSecretsIn(StringRef Text) {
  // A table of made-up tokens must not slow every later search.
  constexpr size_t Most = 100;
  const std::vector<StringRef> Found = findSecretShapes(Text);
  for (StringRef Secret : ArrayRef(Found).take_front(Most))
    if (Secret.size() >= WordyPieceLength)
      rememberSecret(Secret);
}

std::vector<StringRef> findSecrets(StringRef Text, TextKind Kind) {
  std::vector<StringRef> Found = findSecretShapes(Text);
  findKnownSecrets(Text, Found);
  if (Kind == TextKind::Prose)
    findRandomWords(Text, Found);
  return Found;
}

std::string maskSecrets(StringRef Text, TextKind Kind) {
  std::string Masked = Text.str();
  for (StringRef Secret : findSecrets(Text, Kind))
    for (const char &Byte : Secret)
      if (Byte != '\n' && Byte != '\r')
        Masked[&Byte - Text.data()] = '*';
  return Masked;
}

} // namespace repair
