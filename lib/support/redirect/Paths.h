// Mapping a path into the mirror and back. Nothing here allocates, or calls a
// function that this library replaces.
#pragma once

#include <array>
#include <climits>

namespace repair::redirect {

using PathBuffer = std::array<char, PATH_MAX>;

enum class Use { Read, Write, Enter };

/// The path to give the kernel: `Path` itself, or a text in `Buffer`.
const char *mapPath(const char *Path, Use For, PathBuffer &Buffer);

/// Turns a path in the mirror of a tree into the user's, in place.
char *unmapPath(char *Path);

/// Whether the file is known to lie outside the run's own folder.
bool liesOutside(int Folder, const char *Path, bool FollowLink);

/// The `NAME=VALUE` that describes the view, and this library's path. Both are
/// null outside a view.
const char *viewSetting();
const char *libraryPath();

} // namespace repair::redirect
