// Looking at, copying and removing files and folders.
#pragma once

#include "support/Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <sys/stat.h>

namespace repair {

/// What tells one state of a file from another without reading it.
struct Stamp {
  uint64_t Mode = 0, Inode = 0, Size = 0;
  /// In nanoseconds. Only the kernel can set `Changed`.
  int64_t Modified = 0, Changed = 0;

  bool isFolder() const { return S_ISDIR(Mode); }
  bool isLink() const { return S_ISLNK(Mode); }
  bool isFile() const { return S_ISREG(Mode); }
  bool operator==(const Stamp &) const = default;
};

/// Of the file that the path leads to, and of the entry itself.
std::optional<Stamp> stampOf(const std::string &Path);
std::optional<Stamp> stampOfEntry(const std::string &Path);

/// The time that a file written now would get.
int64_t fileClock();

/// A link's target, or "".
std::string readLink(const std::string &Path);

/// Calls `Visit` for each entry below `Folder`, following no link. It enters
/// a folder if `Visit` returns true.
void walkTree(
    const std::string &Folder,
    llvm::function_ref<bool(const std::string &Path, const Stamp &)> Visit);

/// A value that changes when anything below `Folder` does.
uint64_t hashTree(const std::string &Folder);

/// Makes the folder and those above it.
Error makeFolders(StringRef Path);

/// Makes a new file with the bytes, mode and time of another.
Error copyFile(const std::string &From, const std::string &To);

/// Removes what it can, whatever the modes, and follows no link.
void removeTree(const std::string &Path);

/// The text for the current `errno`.
std::string systemError();

} // namespace repair
