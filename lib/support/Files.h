// Paths and whole files.
#pragma once

#include "support/Error.h"

namespace repair {

/// The file's bytes. Refuses folders, devices, pipes and files over `MaxBytes`.
Expected<std::string> readFile(StringRef Path, uint64_t MaxBytes = 1U << 30);

/// The same, but "" for a file that cannot be read.
std::string readFileOrEmpty(StringRef Path, uint64_t MaxBytes = 1U << 30);

/// Creates or overwrites the file in place, making its folders.
Error writeFile(StringRef Path, StringRef Bytes);

/// The same by a rename, so that a reader sees the old file or the new one.
Error replaceFile(StringRef Path, StringRef Bytes);

/// The paths of the folder's entries, sorted.
Expected<std::vector<std::string>> listFolder(StringRef Folder);

/// `Path` if it is absolute, else `Base/Path`; without `.` and `..` parts.
std::string joinPath(StringRef Base, StringRef Path);

/// The one name of a file: absolute, with links resolved as far as it exists.
std::string canonicalPath(StringRef Base, StringRef Path);

/// `Path` as seen from `Folder`, or nothing if it is outside. Compares text
/// only. The folder itself is "".
std::optional<std::string> relativePath(StringRef Folder, StringRef Path);

/// The SHA-256 of the bytes, in hex.
std::string hashOf(StringRef Bytes);

} // namespace repair
