// Which of a repository's small fixes the patterns reach, from the parsed
// parent alone.
#pragma once

#include "bench/History.h"
#include "llvm/Support/JSON.h"

namespace repair::bench {

struct MinedFix {
  std::string Commit, Subject, File, Diff;
  /// At the line where the maintainers' edit ranks best, or else at the first.
  unsigned Line = 0;
  size_t Candidates = 0;
  /// Of their edit among those, from 1; 0 if no candidate makes it.
  size_t Rank = 0;
  std::string Pattern;
};

struct Mined {
  std::vector<MinedFix> Fixes;
  /// Fixes at whose lines there is no candidate at all, as under `#if`.
  unsigned Unparsed = 0;
};

/// Also writes `--dump-facts`.
Expected<Mined> mineFixes(const History &Past, ArrayRef<std::string> Revisions,
                          const BenchContext &Ctx);

std::string minedTable(const Mined &Found);
llvm::json::Object minedJson(const Mined &Found);

} // namespace repair::bench
