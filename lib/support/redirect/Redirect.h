// The library that makes a program see a mirror at the user's own paths.
//
// The loader takes it twice: preloaded, to stand before the C library's calls,
// and as an auditor, to steer its own search for libraries. It gives programs
// what they expect; Landlock, not this, is what holds them in.
#pragma once

#include <string_view>

namespace repair::redirect {

/// Holds lines: the mirror's folder, the run's folder and the library's path,
/// then pairs of a folder and the tree that it names. A folder that names no
/// tree is temporary: writes go to the mirror, and reads fall back to the disk.
constexpr const char *Variable = "CLANG_REPAIR_VIEW";

/// The built library, which the program carries within it.
std::string_view libraryImage();

} // namespace repair::redirect
