// What a file's tokens say about which code is natural in it.
#pragma once

#include "ast/Document.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace repair::fix {

class Usage {
public:
  explicit Usage(const Document &File);

  /// The line of each mention of a name or literal, in order.
  ArrayRef<unsigned> linesOf(StringRef Token) const;
  /// How many lines away the nearest mention is.
  std::optional<unsigned> distance(StringRef Token, unsigned Line) const;
  /// From 0 to 1: how many of the runs of three tokens that the edit makes are
  /// already written in the file.
  double familiarity(const Edit &Change) const;

  /// The other places of the file that have some tokens.
  struct Echo {
    unsigned Count = 0;
    /// Of the place that has most of the same tokens around it: how many it has
    /// before and after, and how far away it is.
    unsigned Before = 0, After = 0, Lines = 0;
  };
  /// For tokens that stand, or would stand, in place of `Bytes`.
  Echo echoOf(ArrayRef<StringRef> Tokens, Span Bytes) const;

private:
  const Document &File;
  llvm::StringMap<std::vector<unsigned>> Mentions;
  /// The index of each of those among the tokens.
  llvm::StringMap<std::vector<unsigned>> Positions;
  /// How often each run of three tokens is written, by its hash.
  llvm::DenseMap<uint64_t, unsigned> Runs;
};

} // namespace repair::fix
