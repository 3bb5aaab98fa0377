// `--list-patterns`.
#pragma once

#include "config/Options.h"

namespace repair {

/// A line for each chosen pattern; with `--verbose`, the reference page.
Error printPatterns(const Options &Opts);

} // namespace repair
