// What the readers of diffs, YAML and reports share.
#pragma once

#include "report/PatchFile.h"
#include "support/ErrorKind.h"

namespace repair {

/// The error for a sound hunk whose lines the file does not have.
struct StaleHunk : ErrorKind<StaleHunk> {
  using ErrorKind::ErrorKind;
};

/// Collects the fixes of one file in `Result`.
struct PatchReader {
  const SourceFiles &Sources;
  const PatchFileOptions &ReadOpts;
  PatchFile Result;

  /// These fail only if the text is malformed.
  Error readDiff(StringRef Text, StringRef Name);
  Error readYaml(StringRef Text);

  /// All of a diff as one patch. Its paths start from the folder `Base`.
  Expected<Patch> wholeDiff(StringRef Text, StringRef Base = "") const;

  /// The root's name for a file that another tool calls `Path`. Fails unless
  /// that is a file under the root.
  Expected<std::string> locate(StringRef Path) const;
  /// Where a reader should look for an edit or a diagnostic.
  Expected<Location> locationOf(StringRef File, size_t Offset) const;
  /// Takes a fix with these edits, unless they overlap or lie outside the text.
  void add(Fix Found, std::vector<Edit> Edits);
  void addStale(Fix Found, std::string Diff, Error Why);
  void refuse(const Fix &Found, Error Why);
};

} // namespace repair
