// Reading fixes from any tool: a unified diff, fixes YAML or our report.
#pragma once

#include "core/Report.h"
#include <functional>

namespace repair {

/// A fix that was made for other text than the sources now have.
struct StaleFix {
  /// Without its edits.
  Fix Found;
  /// What it would have changed; may be empty.
  std::string Diff;
  std::string Why;
  /// How many usable fixes come before it in the file.
  size_t Position = 0;
};

struct PatchFile {
  enum Format { Diff, Yaml, Json };

  Format Kind = Diff;
  /// One for a whole diff, for each diagnostic of a YAML file, or for each fix
  /// of a report. A diagnostic without a fix-it has an empty patch.
  std::vector<Fix> Fixes;
  /// The fixes are rival repairs, best first. Otherwise they are independent.
  bool Alternatives = false;
  std::vector<StaleFix> Stale;
  /// For each other fix that cannot be used, why: it edits a file outside the
  /// root, say.
  std::vector<std::string> Refused;
  /// For a report, how many tests passed before any fix.
  size_t PassingTests = 0;
  /// For a report, how its run ended and, after an error, why.
  std::optional<Status> Ended;
  std::string ErrorText;
};

struct PatchFileOptions {
  /// Make a fix of each hunk of a diff.
  bool SplitHunks = false;
  /// Where under the root to look for a relative path that the root lacks.
  std::string Folder;
  /// If set, it alone says which files exist, and adds each that does to the
  /// sources. Otherwise the disk is asked.
  std::function<bool(StringRef File)> Supply;
  /// The fixes will be shown to others. Secrets are masked, and a fix that
  /// would show one loses its edits, with a note to say so.
  bool ForShowing = true;
};

/// Tells the format from the content. Every edit that it returns lies within a
/// file under the root of `Sources`. A report's fix is matched by its context
/// where the file has changed since, with a note to say so.
Expected<PatchFile> readPatchFile(StringRef Path, const SourceFiles &Sources,
                                  const PatchFileOptions &ReadOpts = {
                                      .ForShowing = false});

/// The same, from the text of the file at `Path`.
Expected<PatchFile> parsePatchFile(StringRef Text, StringRef Path,
                                   const SourceFiles &Sources,
                                   const PatchFileOptions &ReadOpts);

/// The edits that a unified diff makes. Fails unless all of it applies.
Expected<Patch> patchFromDiff(StringRef Diff, const SourceFiles &Sources);

/// The file's fixes. Fails if any is stale or refused.
Expected<std::vector<Fix>> readFixes(StringRef Path,
                                     const SourceFiles &Sources);

} // namespace repair
