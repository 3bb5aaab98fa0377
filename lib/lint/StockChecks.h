// The checks that are not ours: clang-tidy's own, and formatting.
#pragma once

#include "project/Project.h"

namespace repair {

constexpr StringRef FormatCheck = "clang-format";

/// Which checks `--checks` turns on.
struct ChosenChecks {
  /// Sorted.
  std::vector<std::string> Names;
  bool Stock = false, Format = false;
};

/// A glob that adds no check is an error.
Expected<ChosenChecks> chooseChecks(const Options &Opts);

/// Runs the stock clang-tidy on a unit as it is on disk, with the check options
/// of the project's `.clang-tidy`.
Expected<std::vector<Fix>> stockFindings(const Unit &Entry,
                                         const SourceFiles &Sources,
                                         const Options &Opts,
                                         const Deadline &Until);

/// The fix-its of the compiler's warnings and of the `bugprone-*` checks.
Expected<std::vector<Fix>> stockFixIts(const Unit &Entry,
                                       const SourceFiles &Sources,
                                       const Options &Opts,
                                       const Deadline &Until);

/// One finding for each run of lines that is not as `.clang-format` has it.
Expected<std::vector<Fix>> formatFindings(StringRef File,
                                          const SourceFiles &Sources);

} // namespace repair
