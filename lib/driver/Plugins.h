// Loading libraries that register patterns and candidate sources.
#pragma once

#include "config/Options.h"

namespace repair {

/// Loads `Opts.Plugins` for the rest of the program. Call it before any repair.
Error loadPlugins(const Options &Opts);

} // namespace repair
