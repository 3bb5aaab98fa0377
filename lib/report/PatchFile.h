// Reading fixes from any tool: a unified diff, fixes YAML or our report.
#pragma once

#include "core/Report.h"

namespace repair {

struct PatchFile {
  enum Format { Diff, Yaml, Json };

  Format Kind = Diff;
  /// One for a whole diff, for each diagnostic of a YAML file, or for each fix
  /// of a report. A diagnostic without a fix-it has an empty patch.
  std::vector<Fix> Fixes;
  /// The fixes are rival repairs, best first. Otherwise they are independent.
  bool Alternatives = false;
  /// For each fix that cannot be used, why: it is stale, say, or it edits a
  /// file outside the root.
  std::vector<std::string> Refused;
};

/// Tells the format from the content. Every edit that it returns lies within a
/// file under the root of `Sources`. `SplitHunks` makes a fix of each hunk.
Expected<PatchFile> readPatchFile(StringRef Path, const SourceFiles &Sources,
                                  bool SplitHunks = false);

/// The file's fixes. Fails if any is refused.
Expected<std::vector<Fix>> readFixes(StringRef Path,
                                     const SourceFiles &Sources);

} // namespace repair
