#include "generate/donors/Usage.h"

#include "llvm/Support/xxhash.h"
#include <bit>

namespace repair::fix {

static uint64_t hashOfRun(ArrayRef<uint64_t> Tokens, size_t First) {
  // The map keeps the two highest keys for itself.
  return (Tokens[First] ^ std::rotl(Tokens[First + 1], 21) ^
          std::rotl(Tokens[First + 2], 42)) >>
         1;
}

Usage::Usage(const Document &File) : File(File) {
  std::vector<uint64_t> Hashes;
  for (Span Word : File.Tokens) {
    Positions[File.text(Word)].push_back(Hashes.size());
    Hashes.push_back(llvm::xxh3_64bits(File.text(Word)));
    Mentions[File.text(Word)].push_back(File.lineOf(Word.Begin));
  }
  for (size_t First = 0; First + 2 < Hashes.size(); ++First)
    ++Runs[hashOfRun(Hashes, First)];
}

ArrayRef<unsigned> Usage::linesOf(StringRef Token) const {
  const auto Found = Mentions.find(Token);
  return Found == Mentions.end() ? ArrayRef<unsigned>()
                                 : ArrayRef(Found->second);
}

std::optional<unsigned> Usage::distance(StringRef Token, unsigned Line) const {
  const ArrayRef<unsigned> All = linesOf(Token);
  if (All.empty())
    return std::nullopt;
  const unsigned *Later = llvm::lower_bound(All, Line);
  return std::min(Later == All.end() ? ~0U : *Later - Line,
                  Later == All.begin() ? ~0U : Line - Later[-1]);
}

Usage::Echo Usage::echoOf(ArrayRef<StringRef> Tokens, Span Bytes) const {
  constexpr size_t Nearest = 12, Context = 8;
  ArrayRef<unsigned> Places;
  size_t Anchor = 0;
  for (const auto [Index, Token] : llvm::enumerate(Tokens)) {
    const auto Found = Positions.find(Token);
    if (Found == Positions.end())
      return {};
    if (Index == 0 || Found->second.size() < Places.size())
      std::tie(Places, Anchor) = std::pair(ArrayRef(Found->second), Index);
  }
  const size_t First = File.tokensIn({0, Bytes.Begin}).size(),
               End = First + File.tokensIn(Bytes).size();
  const size_t Middle = llvm::lower_bound(Places, First) - Places.begin();
  const auto TokenAt = [&](size_t Index) {
    return Index < File.Tokens.size() ? File.text(File.Tokens[Index]) : "";
  };
  Echo Best;
  for (const unsigned Place :
       Places.drop_front(Middle - std::min(Middle, Nearest))
           .take_front(2 * Nearest)) {
    const size_t Start = Place - Anchor, Stop = Start + Tokens.size();
    if (Place < Anchor || (Start == First && Stop == End) ||
        llvm::any_of(
            llvm::enumerate(Tokens),
            [&](const auto &Token) {
              return TokenAt(Start + Token.index()) != Token.value();
            }))
      continue;
    Echo Own{.Count = ++Best.Count};
    while (Own.Before < std::min({Context, Start, First}) &&
           TokenAt(Start - Own.Before - 1) == TokenAt(First - Own.Before - 1))
      ++Own.Before;
    while (Own.After < Context &&
           TokenAt(Stop + Own.After) == TokenAt(End + Own.After))
      ++Own.After;
    Own.Lines = std::abs(int(File.lineOf(File.Tokens[Start].Begin)) -
                         int(File.lineOf(Bytes.Begin)));
    if (Own.Count == 1 || std::pair(Own.Before + Own.After, Best.Lines) >
                              std::pair(Best.Before + Best.After, Own.Lines))
      Best = Own;
  }
  return Best;
}

double Usage::familiarity(const Edit &Change) const {
  SmallVector<uint64_t, 32> Hashes;
  for (Span Word : File.tokensIn({0, Change.Offset}).take_back(2))
    Hashes.push_back(llvm::xxh3_64bits(File.text(Word)));
  for (Span Bytes : tokenize(Change.Text, File.Lang))
    Hashes.push_back(llvm::xxh3_64bits(
        StringRef(Change.Text).slice(Bytes.Begin, Bytes.End)));
  for (Span Next : File.tokensIn({Change.end(), ~0U}).take_front(2))
    Hashes.push_back(llvm::xxh3_64bits(File.text(Next)));
  if (Hashes.size() < 3)
    return 0;
  double Seen = 0;
  for (size_t First = 0; First + 2 < Hashes.size(); ++First) {
    const double Count = Runs.lookup(hashOfRun(Hashes, First));
    Seen += Count / (Count + 0.5);
  }
  return Seen / (Hashes.size() - 2);
}

} // namespace repair::fix
