// Running the chosen checks over a project.
#pragma once

#include "ast/Parser.h"
#include "support/Progress.h"

namespace repair {

struct LintResult {
  /// In order of place. No fix-it is validated yet.
  std::vector<Fix> Findings;
  /// Why each unit that had to be checked could not be.
  std::vector<std::string> Failures;
  /// What else was passed over, a line each.
  std::vector<std::string> Skipped;
};

/// As `loadProject`, but named files with no build above them stand alone, as
/// in clang-tidy. `Opts` is changed to say so.
Expected<Project> loadForLint(Options &Opts);

/// Reads, and neither builds nor writes. An empty `Files` means the real disk.
Expected<LintResult> lintProject(const Project &Proj,
                                 const SourceFiles &Sources,
                                 const Parser::MakeFileSystem &Files,
                                 const Options &Opts, const Deadline &Until,
                                 Progress &Status);

} // namespace repair
