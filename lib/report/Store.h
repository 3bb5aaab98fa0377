// Where we keep reports between runs.
#pragma once

#include "config/Options.h"

namespace repair {

/// clang-repair's folder in the user's cache; "" if the user has none.
std::string userCacheFolder(const Environment &Env);
/// The place for a user who has none that can be written.
std::string temporaryStore(const Environment &Env);

/// Whether the folder is there, and no one else can have put a file in it.
bool isOwnFolder(const std::string &Path);

/// Replaces the file at once, in a folder that only the user can read, since a
/// report quotes the sources.
Error storePrivately(const std::string &Path, StringRef Bytes);

} // namespace repair
