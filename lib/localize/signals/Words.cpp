#include "localize/signals/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace repair {
namespace {

struct PrintedPlace {
  StringRef Path;
  unsigned Line = 0;
};

/// The length of the word that starts `Text`: "XML" of "XMLNode".
size_t wordLength(StringRef Text) {
  size_t Capitals = Text.take_while(llvm::isUpper).size();
  size_t Small = Text.drop_front(Capitals).take_while(llvm::isLower).size();
  return Capitals > 1 && Small ? Capitals - 1 : Capitals + Small;
}

StringRef stemOf(StringRef Word) {
  for (StringRef Ending : {"s", "ing", "er", "ed", "e"})
    if (Word.size() >= Ending.size() + 3)
      Word.consume_back(Ending);
  return Word;
}

bool isPathCharacter(char C) {
  return llvm::isAlnum(C) || StringRef("_-+./").contains(C) || C & 0x80;
}

} // namespace

WordSet wordsOf(StringRef Text) {
  WordSet Found;
  while (!(Text = Text.drop_until(llvm::isAlpha)).empty()) {
    size_t Length = wordLength(Text);
    if (Length >= 3)
      Found.insert(stemOf(Text.take_front(Length).lower()).str());
    Text = Text.drop_front(Length);
  }
  return Found;
}

static std::vector<PrintedPlace> placesIn(StringRef Output) {
  std::vector<PrintedPlace> Found;
  // The XML reports of Catch and doctest.
  constexpr StringRef Attribute = " filename=\"";
  for (size_t Start = Output.find(Attribute); Start != StringRef::npos;
       Start = Output.find(Attribute, Start + 1)) {
    auto [Path, Rest] = Output.substr(Start + Attribute.size()).split('"');
    unsigned Line = 0;
    if (Rest.consume_front(" line=\"") && !Rest.consumeInteger(10, Line))
      Found.push_back({Path, Line});
  }
  for (size_t End = Output.find_first_of(":("); End != StringRef::npos;
       End = Output.find_first_of(":(", End + 1)) {
    StringRef Number = Output.drop_front(End + 1);
    unsigned Line = 0;
    if (Number.consumeInteger(10, Line) || !Line)
      continue;
    size_t Start = End;
    while (Start && isPathCharacter(Output[Start - 1]))
      --Start;
    if (const StringRef Path = Output.slice(Start, End); Path.contains('.'))
      Found.push_back({Path, Line});
  }
  return Found;
}

std::vector<LineId> mentionsIn(StringRef Output, const FileTable &Files) {
  std::vector<LineId> Found;
  llvm::StringMap<std::optional<unsigned>> Guesses;
  for (const auto &[Path, Line] : placesIn(Output)) {
    const auto [File, IsNew] = Guesses.try_emplace(Path);
    if (IsNew)
      File->second = Files.guess(Path);
    if (File->second)
      Found.push_back({*File->second, Line});
  }
  return Found;
}

} // namespace repair
