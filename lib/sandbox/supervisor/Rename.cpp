// An overlay cannot rename a folder that the disk holds, nor move anything to
// another overlay. Then we move it entry by entry.
#include "sandbox/Descendants.h"
#include "sandbox/Layers.h"
#include "sandbox/supervisor/SyscallRequest.h"
#include <fcntl.h>
#include <sys/sendfile.h>

namespace repair::supervisor {
namespace {

/// The device that the path would be on without overlays, or 0.
dev_t realDeviceOf(const Policy &Rules, const FixedPath &Path) {
  for (const auto &[Folder, Device] : Rules.Covered)
    if (isWithin(Folder, Path.text()))
      return Device;
  return 0;
}

bool copyLink(int From, const char *Name, int To, const char *NewName) {
  redirect::PathBuffer Target{};
  return readlinkat(From, Name, Target.data(), Target.size() - 1) > 0 &&
         symlinkat(Target.data(), To, NewName) == 0;
}

bool moveEntry(int From, const char *Name, int To, const char *NewName,
               int Depth = 0) {
  // The reaper's stack is small.
  constexpr int MostDepth = 48;
  if (renameat(From, Name, To, NewName) == 0)
    return true;
  struct stat Status;
  if (errno != EXDEV || Depth > MostDepth ||
      fstatat(From, Name, &Status, AT_SYMLINK_NOFOLLOW) != 0)
    return false;
  if (S_ISLNK(Status.st_mode))
    return copyLink(From, Name, To, NewName) && unlinkat(From, Name, 0) == 0;
  const bool IsFolder = S_ISDIR(Status.st_mode);
  if ((IsFolder ? mkdirat(To, NewName, 0700)
                : mknodat(To, NewName, Status.st_mode | 0600, 0)) != 0)
    return false;
  bool Moved = true;
  if (IsFolder || S_ISREG(Status.st_mode)) {
    const Descriptor Old(openat(From, Name, O_RDONLY));
    const Descriptor New(openat(To, NewName, IsFolder ? O_RDONLY : O_WRONLY));
    ssize_t Size = 0;
    if (IsFolder)
      forEachEntry(Old.get(), [&](const char *Entry) {
        Moved &= moveEntry(Old.get(), Entry, New.get(), Entry, Depth + 1);
      });
    else
      while ((Size = sendfile(New.get(), Old.get(), nullptr, 1U << 30)) > 0)
        ;
    Moved &= Size == 0;
  }
  const std::array<timespec, 2> Times = {Status.st_atim, Status.st_mtim};
  // Only root can give it back to another owner.
  [[maybe_unused]] const int Owned =
      fchownat(To, NewName, Status.st_uid, Status.st_gid, 0);
  fchmodat(To, NewName, Status.st_mode & 07777, 0);
  utimensat(To, NewName, Times.data(), 0);
  return Moved && unlinkat(From, Name, IsFolder ? AT_REMOVEDIR : 0) == 0;
}

bool movePath(const FixedPath &From, const FixedPath &To) {
  return moveEntry(AT_FDCWD, From.data(), AT_FDCWD, To.data());
}

FixedPath spareNameBeside(const FixedPath &Path) {
  return FixedPath::print("%s/.moving-%d", Path.parent().data(), getpid());
}

/// Makes the folder anew where it stands, as one that the disk does not hold.
bool remakeFolder(const FixedPath &Path) {
  const FixedPath Spare = spareNameBeside(Path);
  return movePath(Path, Spare) && movePath(Spare, Path);
}

} // namespace

SyscallReply renameInOverlay(const SyscallRequest &Request,
                             const FixedPath &From, const FixedPath &To) {
  struct stat Source, Above, Destination;
  // We may have rights that the caller lacks, and `access` ignores them.
  if (lstat(From.data(), &Source) != 0 ||
      stat(From.parent().data(), &Above) != 0 ||
      stat(To.parent().data(), &Destination) != 0 ||
      (!S_ISDIR(Source.st_mode) && Above.st_dev == Destination.st_dev) ||
      access(From.parent().data(), W_OK) != 0 ||
      access(To.parent().data(), W_OK) != 0)
    return SyscallReply::proceed();
  const unsigned Flags =
      Request.Call.Name == "renameat2" ? Request.integer(4) : 0;
  auto RenameFrom = [&](const FixedPath &Path) {
    return SyscallReply::result(
        renameat2(AT_FDCWD, Path.data(), AT_FDCWD, To.data(), Flags));
  };
  const SyscallReply Direct = RenameFrom(From);
  if (Direct.Error != EXDEV ||
      realDeviceOf(Request.Rules, From) != realDeviceOf(Request.Rules, To))
    return Direct;
  const FixedPath Spare = spareNameBeside(To);
  if ((Flags & RENAME_EXCHANGE) && !remakeFolder(To))
    return Direct;
  const SyscallReply Final = movePath(From, Spare) ? RenameFrom(Spare) : Direct;
  // What is left there failed to move, or was exchanged.
  movePath(Spare, From);
  if (Final.Error == EXDEV)
    Request.note(Note::Other, FixedPath::print("renamed '%s', which an overlay "
                                               "cannot do",
                                               From.data())
                                  .text());
  return Final;
}

} // namespace repair::supervisor
