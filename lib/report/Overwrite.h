// Keeping an output from taking the place of the user's own files.
#pragma once

#include "config/Options.h"

namespace repair {

/// Fails, naming it, if writing to `Path` would replace a source, a build file,
/// a test's file, or an input that `Opts` names. An earlier output may go.
Error checkOverwrite(StringRef Flag, const std::string &Path,
                     const Options &Opts);

} // namespace repair
