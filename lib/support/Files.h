// Paths and whole files.
#pragma once

#include "support/Error.h"

namespace repair {

/// The file's bytes. Refuses folders, devices, pipes and files over `MaxBytes`.
Expected<std::string> readFile(StringRef Path, uint64_t MaxBytes = 1U << 30);

/// Creates or overwrites the file in place, making its folders.
Error writeFile(StringRef Path, StringRef Bytes);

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
