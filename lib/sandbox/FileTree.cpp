#include "sandbox/FileTree.h"

#include "sandbox/Descendants.h"
#include "support/Descriptor.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <array>
#include <climits>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>

namespace repair {

static int64_t nanosecondsOf(timespec Time) {
  return Time.tv_sec * 1'000'000'000 + Time.tv_nsec;
}

static std::optional<Stamp> stampAt(int Folder, const char *Name, int Flags) {
  struct stat Status;
  if (fstatat(Folder, Name, &Status, Flags) != 0)
    return std::nullopt;
  return Stamp{Status.st_mode, Status.st_ino, uint64_t(Status.st_size),
               nanosecondsOf(Status.st_mtim), nanosecondsOf(Status.st_ctim)};
}

std::optional<Stamp> stampOf(const std::string &Path) {
  return stampAt(AT_FDCWD, Path.c_str(), 0);
}

std::optional<Stamp> stampOfEntry(const std::string &Path) {
  return stampAt(AT_FDCWD, Path.c_str(), AT_SYMLINK_NOFOLLOW);
}

int64_t fileClock() {
  timespec Now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &Now);
  return nanosecondsOf(Now);
}

std::string readLink(const std::string &Path) {
  std::array<char, PATH_MAX> Target;
  const ssize_t Size = readlink(Path.c_str(), Target.data(), Target.size());
  return {Target.data(), size_t(std::max<ssize_t>(Size, 0))};
}

static std::vector<std::string> namesIn(const Descriptor &Folder) {
  std::vector<std::string> Names;
  forEachEntry(Folder.get(),
               [&](const char *Name) { Names.emplace_back(Name); });
  llvm::sort(Names);
  return Names;
}

void walkTree(
    const std::string &Folder,
    llvm::function_ref<bool(const std::string &, const Stamp &)> Visit) {
  std::vector<std::pair<std::string, Stamp>> Entries;
  if (const Descriptor Handle{
          open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)})
    for (const std::string &Name : namesIn(Handle))
      if (auto Found = stampAt(Handle.get(), Name.c_str(), AT_SYMLINK_NOFOLLOW))
        Entries.emplace_back((Folder == "/" ? "/" : Folder + "/") + Name,
                             *Found);
  for (const auto &[Path, Found] : Entries)
    if (Visit(Path, Found) && Found.isFolder())
      walkTree(Path, Visit);
}

uint64_t hashTree(const std::string &Folder) {
  llvm::hash_code Hash = 0;
  walkTree(Folder, [&](const std::string &Path, const Stamp &Found) {
    Hash = llvm::hash_combine(Hash, StringRef(Path).substr(Folder.size()),
                              Found.Mode);
    if (!Found.isFolder())
      Hash =
          llvm::hash_combine(Hash, Found.Size, Found.Modified, Found.Changed);
    return true;
  });
  return Hash;
}

Error makeFolders(StringRef Path) {
  if (const std::error_code Code = llvm::sys::fs::create_directories(
          Path, /*IgnoreExisting=*/true, llvm::sys::fs::perms(0755)))
    return fail("cannot make the folder '{0}': {1}", Path, Code.message());
  return Error::success();
}

static bool copyBytes(const Descriptor &Source, const Descriptor &Out) {
  constexpr size_t Most = 1U << 30;
  ssize_t Size = 0;
  // The first shares blocks where it can, but does not cross file systems.
  while ((Size = copy_file_range(Source.get(), nullptr, Out.get(), nullptr,
                                 Most, 0)) > 0)
    ;
  if (Size < 0)
    while ((Size = sendfile(Out.get(), Source.get(), nullptr, Most)) > 0)
      ;
  return Size == 0;
}

Error copyFile(const std::string &From, const std::string &To) {
  const Descriptor Source(open(From.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat Status;
  if (!Source || fstat(Source.get(), &Status) != 0)
    return fail("cannot read '{0}': {1}", From, systemError());
  Descriptor Out(
      open(To.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const std::array<timespec, 2> Times = {Status.st_atim, Status.st_mtim};
  if (!Out || !copyBytes(Source, Out) ||
      fchmod(Out.get(), Status.st_mode & 0777) != 0 ||
      futimens(Out.get(), Times.data()) != 0)
    return fail("cannot write '{0}': {1}", To, systemError());
  if (Status.st_mode & 0111) {
    // A process that another thread is starting may hold our descriptor for a
    // moment, and the program cannot run until then. The lock waits for that.
    flock(Out.get(), LOCK_EX);
    Out = {};
    flock(Descriptor(open(To.c_str(), O_RDONLY | O_CLOEXEC)).get(), LOCK_SH);
  }
  return Error::success();
}

static void removeAt(int Parent, const char *Name) {
  if (unlinkat(Parent, Name, 0) == 0 || errno != EISDIR)
    return;
  fchmodat(Parent, Name, 0700, 0);
  if (const Descriptor Folder{openat(
          Parent, Name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)})
    for (const std::string &Entry : namesIn(Folder))
      removeAt(Folder.get(), Entry.c_str());
  unlinkat(Parent, Name, AT_REMOVEDIR);
}

void removeTree(const std::string &Path) { removeAt(AT_FDCWD, Path.c_str()); }

std::string systemError() { return llvm::sys::StrError(); }

} // namespace repair
