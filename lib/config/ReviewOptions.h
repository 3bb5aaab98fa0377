// The options of `suggest`, `serve` and `acceptance`.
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
  /// The workflow run whose artifacts hold the fixes, or 0.
  uint64_t FromRun = 0;
  /// Globs that such an artifact's name must match.
  std::string Artifacts;
  /// OWNER/NAME on GitHub; "" to take it from the environment.
  std::string Repository;

  /// Where `serve` listens. Port 0 is any that is free.
  std::string ListenHost = "127.0.0.1";
  uint16_t ListenPort = 8080;

  /// How far back `acceptance` looks; 0 for the whole history.
  unsigned Days = 0;
  bool Json = false;
};

} // namespace repair
