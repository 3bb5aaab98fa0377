// Finding the commits that mend a bug in a few lines.
#pragma once

#include "bench/History.h"

namespace repair::bench {

struct SmallFix {
  PastCommit Commit;
  /// The one source file that it changes, before and after.
  std::string File, Old, New;
};

/// Whether a commit's subject speaks of a bug, and not of looks or of the
/// build.
bool soundsLikeAFix(StringRef Subject);

/// Calls `Visit` with each such commit that changes code in one file, within
/// `--max-lines` and `--max-places`, until it returns false.
Error forEachSmallFix(const History &Past, ArrayRef<std::string> Revisions,
                      const BenchOptions &Opts,
                      llvm::function_ref<Expected<bool>(SmallFix)> Visit);

} // namespace repair::bench
