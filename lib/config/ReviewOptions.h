// The options of `suggest`.
#pragma once

#include "core/Report.h"

namespace repair {

enum class Destination {
  Stdout,
  GitHub,
  GitLab,
  Annotations,
  Rdjson,
  CodeQuality
};

struct ReviewOptions {
  Destination To = Destination::Stdout;
  unsigned MaxSuggestions = 10, Context = 3;
  bool SplitHunks = false, BulkFormatting = false;
  /// Globs that a fix's tool or rule must match.
  std::string Tools;
  Severity MinSeverity = Severity::Note;
  /// What to say of the fixes, instead of what their files suggest.
  std::string ToolName, Reproduce, Link;
  std::string Category;
  /// 0 to find it from the environment.
  unsigned PullRequest = 0;
};

} // namespace repair
