// Turning a repository's past fixes into cases.
#pragma once

#include "bench/BenchCase.h"

namespace repair::bench {

struct PastFix {
  std::string Commit, Subject;
  /// The C and C++ files that it changed, but for tests.
  std::vector<std::string> SourceFiles;
};

/// Each revision that is one commit, whatever its size; and from each range,
/// newest first, the small changes to sources that came with a test.
Expected<std::vector<PastFix>> findPastFixes(StringRef Repository,
                                             ArrayRef<std::string> Revisions,
                                             const BenchContext &Ctx);

/// Writes the commit's tree, with its source files as they were before it and
/// without any history, as a case in the output folder.
Expected<BenchCase> writeReplayCase(StringRef Repository, const PastFix &Past,
                                    const BenchContext &Ctx);

} // namespace repair::bench
