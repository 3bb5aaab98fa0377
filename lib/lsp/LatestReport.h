// How a repair in a terminal reaches an editor: by a report in the cache.
#pragma once

#include "config/Options.h"

namespace repair {

/// Under `--work-dir`, else the user's cache folder. Empty if there is neither.
std::string latestReportPath(const Options &Opts, StringRef Root);

/// Replaces the project's latest report with `Json`, at once for any reader.
/// Returns its path, which is a temporary one where the cache cannot be
/// written.
Expected<std::string> saveLatestReport(const Options &Opts, StringRef Root,
                                       StringRef Json);

} // namespace repair
