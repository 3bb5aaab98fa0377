#include "sandbox/UpperFolder.h"

#include "support/Files.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <thread>

namespace repair {
namespace {

/// How an overlay marks what was deleted. Programs can make no device.
bool isWhiteout(const Stamp &Found) { return S_ISCHR(Found.Mode); }

/// It has taken the place of a lower folder, whose files no longer show.
bool isOpaque(const std::string &Folder) {
  return getxattr(Folder.c_str(), "user.overlay.opaque", nullptr, 0) > 0;
}

std::map<std::string, Stamp> entriesOf(const WritableMount &Mount) {
  const std::string Upper = pathOf(Mount.Upper);
  std::map<std::string, Stamp> Found;
  walkTree(Upper, [&](const std::string &Path, const Stamp &Own) {
    Found[Path.substr(Upper.size())] = Own;
    return true;
  });
  return Found;
}

Descriptor openBelow(const Descriptor &Top, StringRef Name, uint64_t Flags) {
  const open_how How{.flags = Flags | O_CLOEXEC,
                     .mode = Flags & O_CREAT ? 0600U : 0U,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS |
                                RESOLVE_NO_XDEV};
  return Descriptor(int(syscall(SYS_openat2, Top.get(),
                                ("." + Name).str().c_str(), &How, sizeof How)));
}

/// The open folder that holds an entry, and its name there.
std::pair<Descriptor, std::string> parentOf(const Descriptor &Top,
                                            StringRef Name) {
  const auto [Folder, Own] = Name.rsplit('/');
  return {openBelow(Top, Folder, O_PATH | O_DIRECTORY), Own.str()};
}

bool removeBelow(const Descriptor &Top, StringRef Name, const Stamp &Now) {
  const auto [Folder, Own] = parentOf(Top, Name);
  return unlinkat(Folder.get(), Own.c_str(),
                  Now.isFolder() ? AT_REMOVEDIR : 0) == 0;
}

/// In place, so that a program that has it open sees these bytes.
bool writeBelow(const Descriptor &Top, StringRef Name, StringRef Bytes,
                const Stamp &Wanted) {
  constexpr int64_t Second = 1'000'000'000;
  const timespec Times[] = {
      {0, UTIME_OMIT}, {Wanted.Modified / Second, Wanted.Modified % Second}};
  const Descriptor File = openBelow(Top, Name, O_WRONLY | O_CREAT);
  const auto Size = static_cast<ssize_t>(Bytes.size());
  return write(File.get(), Bytes.data(), Size) == Size &&
         ftruncate(File.get(), Size) == 0 &&
         fchmod(File.get(), Wanted.Mode & 0777) == 0 &&
         futimens(File.get(), Times) == 0;
}

} // namespace

uint64_t digestOfWrites(const WritableMount &Mount) {
  uint64_t Digest = 0;
  for (const auto &[Name, Own] : entriesOf(Mount))
    if (Own.isFile())
      if (const auto Text =
              llvm::MemoryBuffer::getFile(pathOf(Mount.Upper) + Name))
        Digest =
            llvm::stable_hash_combine(Digest, llvm::xxh3_64bits(Name),
                                      llvm::xxh3_64bits((*Text)->getBuffer()));
  return Digest;
}

std::optional<UpperFolderState> UpperFolderState::of(const WritableMount &Mount,
                                                     const Layers &Lower) {
  UpperFolderState State(Mount, Lower);
  int64_t Latest = 0;
  for (const auto &[Name, Own] : entriesOf(Mount)) {
    const Entry Kept{isWhiteout(Own) ? std::nullopt : std::optional(Own), "",
                     Own};
    if (!State.keep(Name, pathOf(Mount.Upper) + Name, Kept))
      return std::nullopt;
    Latest = std::max(Latest, Own.Changed);
  }
  // A write in the same tick of the clock would not show in the stamp.
  while (fileClock() == Latest)
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  return State;
}

bool UpperFolderState::keep(const std::string &Name, const std::string &Path,
                            Entry Kept) {
  if (Kept.Wanted && Kept.Wanted->isFile()) {
    auto Bytes = llvm::expectedToOptional(readFile(Path, BytesLeft));
    if (!Bytes)
      return false;
    BytesLeft -= Bytes->size();
    Kept.Bytes = std::move(*Bytes);
  }
  Entries.emplace(Name, std::move(Kept));
  return true;
}

/// For an entry that is new in the upper folder. It may hide an older one.
bool UpperFolderState::keepLower(const std::string &Name) {
  const std::string Path = Lower.entry(Mount.Folder + Name);
  const std::optional<Stamp> Old =
      Mount.HasLower ? stampOfEntry(Path) : std::nullopt;
  return !Old || keep(Name, Path, {Old});
}

bool UpperFolderState::putBack(const std::string &Name, Entry &Kept,
                               const std::optional<Stamp> &Now) const {
  if (!Kept.Wanted || Now == Kept.Seen)
    return true;
  const bool IsGone = !Now || isWhiteout(*Now);
  const std::string InUpper = pathOf(Mount.Upper) + Name;
  if (Kept.Wanted->isFile() && (IsGone || Now->isFile())) {
    const bool Written = writeBelow(Mount.View, Name, Kept.Bytes, *Kept.Wanted);
    Kept.Seen = stampOfEntry(InUpper);
    return Written;
  }
  if (!Kept.Wanted->isFolder())
    return false;
  const bool HasLower =
      Mount.HasLower && stampOfEntry(Lower.entry(Mount.Folder + Name));
  if (!IsGone)
    return Now->Mode == Kept.Wanted->Mode && !(HasLower && isOpaque(InUpper));
  const auto [Folder, Own] = parentOf(Mount.View, Name);
  return !HasLower &&
         mkdirat(Folder.get(), Own.c_str(), Kept.Wanted->Mode & 0777) == 0;
}

bool UpperFolderState::restore() {
  const std::map<std::string, Stamp> Now = entriesOf(Mount);
  // A folder's entries go before it does, and come after.
  for (const auto &[Name, Own] : llvm::reverse(Now)) {
    if (!Entries.contains(Name) && !keepLower(Name))
      return false;
    const auto Kept = Entries.find(Name);
    if ((Kept == Entries.end() || !Kept->second.Wanted) && !isWhiteout(Own) &&
        !removeBelow(Mount.View, Name, Own))
      return false;
  }
  return llvm::all_of(Entries, [&](auto &Kept) {
    const auto Found = Now.find(Kept.first);
    return putBack(Kept.first, Kept.second,
                   Found == Now.end() ? std::nullopt
                                      : std::optional(Found->second));
  });
}

} // namespace repair
