// Whole folders of sources.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair::bench {

/// Copies a project with its modes, times and links; without its git history,
/// its CMake and Meson build folders, and the folder `Except`.
Error copyTree(StringRef From, StringRef To, StringRef Except = "");

/// Changes when a file that `copyTree` would copy does.
Expected<std::string> stampOfTree(StringRef Folder);

} // namespace repair::bench
