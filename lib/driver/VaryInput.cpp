#include "driver/VaryInput.h"

#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

using WordRows = std::vector<llvm::SmallVector<StringRef>>;

WordRows wordRowsOf(StringRef Input) {
  WordRows Rows;
  for (StringRef Line : llvm::split(Input.rtrim(), '\n'))
    llvm::SplitString(Line, Rows.emplace_back());
  return Rows;
}

/// Nothing for a long number or one with leading zeros, whose digits are varied
/// as letters are.
std::optional<int64_t> numberIn(StringRef Word) {
  constexpr size_t MaxDigits = 18;
  int64_t Value = 0;
  if (Word.size() > MaxDigits || Word.getAsInteger(10, Value) ||
      std::to_string(Value) != Word)
    return std::nullopt;
  return Value;
}

/// Whether a number gives the size of the rows, a row or a word after it.
bool countsWhatFollows(const WordRows &Rows, size_t Row, size_t Column) {
  if (Row + 1 >= Rows.size() || Column >= Rows[Row].size())
    return false;
  const auto Value =
      static_cast<size_t>(numberIn(Rows[Row][Column]).value_or(0));
  const size_t Later = Rows.size() - Row - 1;
  auto Measures = [&](ArrayRef<StringRef> Words) {
    return Words.size() == Value || Words.size() == 2 * Value ||
           Words.size() + 1 == Value ||
           (Words.size() == 1 && Words.front().size() == Value);
  };
  return Value == Later || Value == Later + 1 || Value + 1 == Later ||
         Measures(Rows[Row + 1]) || Measures(Rows.back());
}

class InputVarier {
public:
  InputVarier(ArrayRef<std::string> Examples, std::mt19937_64 &Random)
      : Random(Random) {
    for (StringRef Example : Examples)
      Known.push_back(wordRowsOf(Example));
  }

  std::string vary(StringRef Input) {
    const WordRows Rows = wordRowsOf(Input);
    const uint64_t Rarity = 1 + below(3);
    std::string Varied;
    const char *Copied = Input.begin();
    for (auto [Row, Words] : llvm::enumerate(Rows))
      for (auto [Column, Word] : llvm::enumerate(Words)) {
        if (below(Rarity) != 0 || isCount(Rows, Row, Column))
          continue;
        Varied.append(Copied, Word.begin());
        Varied += varyWord(Word, peersOf(Row, Column));
        Copied = Word.end();
      }
    return Varied.append(Copied, Input.end());
  }

private:
  /// The standard distributions differ between libraries.
  uint64_t below(uint64_t Bound) { return Random() % Bound; }

  /// The first row holds sizes if it does so in every example.
  bool isCount(const WordRows &Rows, size_t Row, size_t Column) const {
    if (Row > 0)
      return Rows[Row].size() == 1 && Row + 1 < Rows.size() &&
             numberIn(Rows[Row][0]) == Rows[Row + 1].size() &&
             Rows[Row + 1].size() > 1;
    return Rows.size() > 1 && llvm::all_of(Known, [&](const WordRows &Example) {
             return Example.size() == 1 ||
                    countsWhatFollows(Example, 0, Column);
           });
  }

  /// A word of the first row is like those in its column, and any other like
  /// all after the first row.
  std::vector<StringRef> peersOf(size_t Row, size_t Column) const {
    std::vector<StringRef> Peers;
    for (const WordRows &Rows : Known) {
      if (Row == 0 && Column < Rows.front().size())
        Peers.push_back(Rows.front()[Column]);
      if (Row > 0)
        for (const auto &Words : llvm::drop_begin(Rows))
          llvm::append_range(Peers, Words);
    }
    return Peers;
  }

  std::string varyWord(StringRef Word, ArrayRef<StringRef> Peers) {
    if (const std::optional<int64_t> Value = numberIn(Word)) {
      int64_t Low = *Value, High = *Value;
      for (StringRef Peer : Peers) {
        Low = std::min(Low, numberIn(Peer).value_or(Low));
        High = std::max(High, numberIn(Peer).value_or(High));
      }
      const int64_t Near = *Value - 3 + static_cast<int64_t>(below(7));
      return std::to_string(
          below(2) ? Low + static_cast<int64_t>(below(High - Low + 1))
                   : std::clamp(Near, std::min<int64_t>(Low, 1), High + 3));
    }
    std::string Letters = llvm::join(Peers, "") + Word.str(),
                Varied = Word.str();
    for (char &Letter : Varied) {
      const char Other = Letters[below(Letters.size())];
      if (below(3) == 0 && llvm::isDigit(Letter) == llvm::isDigit(Other) &&
          llvm::isAlpha(Letter) == llvm::isAlpha(Other))
        Letter = Other;
    }
    return Varied;
  }

  std::mt19937_64 &Random;
  std::vector<WordRows> Known;
};

} // namespace

std::string varyInput(StringRef Input, ArrayRef<std::string> Examples,
                      std::mt19937_64 &Random) {
  return InputVarier(Examples, Random).vary(Input);
}

} // namespace repair
