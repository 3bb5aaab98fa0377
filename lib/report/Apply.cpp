#include "report/Apply.h"

#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"
#include <csignal>
#include <fcntl.h>
#include <set>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace repair {
namespace {

struct PendingWrite {
  /// With links resolved, so that a link stays a link.
  std::string Path;
  StringRef Old, New;
  struct stat Status{};
  /// A finished copy to rename over the file; "" to write in place.
  std::string Staged;
};

Error cannotWrite(StringRef Path) {
  return fail("cannot write '{0}': {1}", Path,
              llvm::errnoAsErrorCode().message());
}

/// Cuts the file only afterwards, so the old text can always be put back.
bool writeWhole(int Descriptor, StringRef Bytes) {
  for (StringRef Rest = Bytes; !Rest.empty();) {
    const ssize_t Written = ::write(Descriptor, Rest.data(), Rest.size());
    if (Written < 0)
      return false;
    Rest = Rest.drop_front(Written);
  }
  return ::ftruncate(Descriptor, Bytes.size()) == 0 && ::fsync(Descriptor) == 0;
}

Error writeInPlace(const std::string &Path, StringRef Bytes) {
  const int Descriptor = ::open(Path.c_str(), O_WRONLY | O_CLOEXEC);
  if (Descriptor < 0)
    return cannotWrite(Path);
  const auto Close = llvm::make_scope_exit([&] { ::close(Descriptor); });
  return writeWhole(Descriptor, Bytes) ? Error::success() : cannotWrite(Path);
}

Expected<PendingWrite> planWrite(StringRef File, StringRef New,
                                 const SourceFiles &Sources) {
  const std::string Root = canonicalPath("/", Sources.root());
  PendingWrite Write{canonicalPath(Root, File), TRY(Sources.get(File))->Text,
                     New};
  if (!relativePath(Root, Write.Path))
    return fail("'{0}' lies outside the project, '{1}'", Write.Path, Root);
  if (TRY(readFile(Write.Path)) != Write.Old)
    return fail("'{0}' has changed since the fix was tested; run clang-repair "
                "again",
                Write.Path);
  if (::stat(Write.Path.c_str(), &Write.Status) != 0 ||
      ::access(Write.Path.c_str(), W_OK) != 0)
    return cannotWrite(Write.Path);
  return Write;
}

/// Renaming is atomic, so it is preferred wherever it loses nothing: no hard
/// link, no access list and no owner.
Error stageWrite(PendingWrite &Write) {
  if (Write.Status.st_nlink > 1 ||
      ::listxattr(Write.Path.c_str(), nullptr, 0) > 0)
    return Error::success();
  std::string Copy = joinPath(llvm::sys::path::parent_path(Write.Path),
                              ".clang-repair-XXXXXX");
  const int Descriptor = ::mkostemp(Copy.data(), O_CLOEXEC);
  if (Descriptor < 0)
    return errno == EACCES ? Error::success() : cannotWrite(Write.Path);
  const auto Close = llvm::make_scope_exit([&] {
    ::close(Descriptor);
    if (Write.Staged.empty())
      ::unlink(Copy.c_str());
  });
  if (!writeWhole(Descriptor, Write.New))
    return cannotWrite(Write.Path);
  if (::fchown(Descriptor, Write.Status.st_uid, Write.Status.st_gid) == 0 &&
      ::fchmod(Descriptor, Write.Status.st_mode & ALLPERMS) == 0)
    Write.Staged = Copy;
  return Error::success();
}

Error commitWrite(PendingWrite &Write) {
  // A file that is a mount point cannot be renamed over.
  if (Write.Staged.empty() ||
      ::rename(Write.Staged.c_str(), Write.Path.c_str()) != 0)
    return writeInPlace(Write.Path, Write.New);
  Write.Staged.clear();
  return Error::success();
}

Error restoreFiles(ArrayRef<PendingWrite> Writes) {
  Error Failures = Error::success();
  for (const PendingWrite &Write : Writes) {
    auto Intact = [&] {
      return llvm::expectedToOptional(readFile(Write.Path)) == Write.Old;
    };
    if (!Intact())
      consumeError(writeInPlace(Write.Path, Write.Old));
    if (!Intact())
      Failures = joinErrors(
          std::move(Failures),
          fail("'{0}' could not be put back as it was; check it", Write.Path));
  }
  return Failures;
}

Error writeAllOrNone(std::vector<PendingWrite> &Writes) {
  const auto RemoveCopies = llvm::make_scope_exit([&] {
    for (const PendingWrite &Write : Writes)
      if (!Write.Staged.empty())
        ::unlink(Write.Staged.c_str());
  });
  for (PendingWrite &Write : Writes)
    TRY(stageWrite(Write));
  for (size_t Done = 0; Done < Writes.size(); ++Done)
    if (Error Failure = commitWrite(Writes[Done]))
      return joinErrors(std::move(Failure),
                        restoreFiles(ArrayRef(Writes).take_front(Done + 1)));
  return Error::success();
}

/// Holds signals back, so that none stops us between two files.
class HeldSignals {
public:
  HeldSignals() {
    sigset_t All;
    ::sigfillset(&All);
    ::pthread_sigmask(SIG_BLOCK, &All, &Before);
  }
  HeldSignals(const HeldSignals &) = delete;
  ~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &Before, nullptr); }

private:
  sigset_t Before{};
};

} // namespace

Error applyToSources(const Patch &Change, const SourceFiles &Sources) {
  // Of two runs at once, the second then finds the files changed.
  const int Root = ::open(Sources.root().c_str(), O_RDONLY | O_CLOEXEC);
  const auto Unlock = llvm::make_scope_exit([&] { ::close(Root); });
  ::flock(Root, LOCK_EX);

  const FileTexts Texts = TRY(applyPatch(Change, Sources));
  std::vector<PendingWrite> Writes;
  std::set<std::pair<dev_t, ino_t>> Seen;
  for (const auto &[File, Patched] : Texts) {
    const PendingWrite &Write =
        Writes.emplace_back(TRY(planWrite(File, Patched, Sources)));
    if (!Seen.emplace(Write.Status.st_dev, Write.Status.st_ino).second)
      return fail("the fix edits '{0}' under two names", Write.Path);
  }
  const HeldSignals Held;
  return writeAllOrNone(Writes);
}

} // namespace repair
