#include "localize/signals/Words.h"
#include "diagnose/Places.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace repair {
namespace {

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
