// The library that makes a program see a mirror at the user's own paths.
//
// The loader takes it twice: preloaded, to stand before the C library's calls,
// and as an auditor, to steer its own search for libraries. It gives programs
// what they expect; the supervisor and Landlock, not this, hold them in.
#pragma once

#include <string_view>

namespace repair::redirect {

/// Holds lines: the mirror's folder, the run's folder, the library's path, one
/// that is empty if there is no supervisor, then pairs of a folder and the tree
/// that it names. A folder that names no tree is temporary: writes go to the
/// mirror, and reads fall back to the disk.
constexpr const char *Variable = "CLANG_REPAIR_REDIRECT";

} // namespace repair::redirect
