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
