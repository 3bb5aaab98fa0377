// Reading unified diffs, from git or any other tool.
#pragma once

#include "support/Diff.h"

namespace repair {

struct FileDiff {
  /// As written, with any "a/" or "b/".
  std::string OldPath, NewPath;
  enum ChangeKind {
    Edits,
    Creates,
    Deletes,
    Renames,
    EditsBinary
  } Kind = Edits;
  std::vector<Hunk> Hunks;
};

/// Passes over text between the files, such as a commit message. An error gives
/// the number of the line at fault.
Expected<std::vector<FileDiff>> parseUnifiedDiff(StringRef Text);

/// Hunks with no file header, as GitHub and GitLab give them.
Expected<std::vector<Hunk>> parseHunks(StringRef Text);

} // namespace repair
