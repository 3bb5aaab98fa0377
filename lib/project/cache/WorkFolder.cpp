#include "project/cache/WorkFolder.h"

#include "sandbox/Layers.h"
#include "support/Files.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>

namespace repair {

static Descriptor lockFolder(const std::string &Path, int Operation) {
  Descriptor Folder(open(Path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return flock(Folder.get(), Operation) == 0 ? std::move(Folder) : Descriptor();
}

/// Where to work, best first.
static std::vector<std::string> workPlaces(const Options &Opts) {
  std::vector<std::string> Places;
  auto Add = [&](const std::string &Variable, const std::string &Name) {
    if (const auto Found = Opts.Env.find(Variable);
        Found != Opts.Env.end() && StringRef(Found->second).starts_with("/"))
      Places.push_back(canonicalPath(Found->second, Name));
  };
  if (!Opts.WorkDir.empty())
    Places.push_back(canonicalPath(Opts.Directory, Opts.WorkDir));
  Add("XDG_CACHE_HOME", "clang-repair");
  Add("HOME", ".cache/clang-repair");
  const std::string Shared = format("clang-repair-{0}", geteuid());
  Add("TMPDIR", Shared);
  for (const char *Folder : {"/var/tmp", "/tmp", "/dev/shm"})
    Places.push_back(canonicalPath(Folder, Shared));
  return Places;
}

/// Copies of the user's sources go there, so no one else may read it.
static Error makePrivateFolder(const std::string &Path) {
  mkdir(Path.c_str(), 0700);
  struct stat Status{};
  if (lstat(Path.c_str(), &Status) != 0 ||
      access(Path.c_str(), W_OK | X_OK) != 0 || !S_ISDIR(Status.st_mode))
    return fail("cannot write in '{0}'", joinPath(Path, ".."));
  if (Status.st_uid != geteuid())
    return fail("'{0}' belongs to another user", Path);
  return Error::success();
}

static Error prepareWorkPlace(const std::string &Top, bool Chosen) {
  TRY(makeFolders(Top));
  if (!Chosen)
    TRY(makePrivateFolder(Top));
  return makePrivateFolder(Top + "/objects");
}

Error WorkFolder::claimIn(const std::string &Top) {
  // The loader's variables cannot name a library in such a folder.
  if (Top.find_first_of(" :\t\n") != std::string::npos)
    return fail("'{0}' has a space or a colon in it", Top);
  if (struct statvfs Disk{};
      statvfs(Top.c_str(), &Disk) == 0 && (Disk.f_flag & ST_NOEXEC))
    return fail("programs cannot run from '{0}'", Top);
  const std::string Runs = Top + "/runs";
  TRY(makePrivateFolder(Runs));
  std::vector<std::pair<std::string, Descriptor>> Abandoned;
  {
    const Descriptor Turn = lockFolder(Runs, LOCK_EX);
    walkTree(Runs, [&](const std::string &Path, const Stamp &) {
      if (StringRef(Path).starts_with(Runs + "/clang-repair-"))
        if (Descriptor Lock = lockFolder(Path, LOCK_EX | LOCK_NB))
          Abandoned.emplace_back(Path, std::move(Lock));
      return false;
    });
    std::string Name = Runs + "/clang-repair-XXXXXX";
    if (!mkdtemp(Name.data()))
      return fail("cannot write in '{0}': {1}", Runs, systemError());
    Run = Name;
    Claim = lockFolder(Run, LOCK_EX);
  }
  for (const auto &[Path, Lock] : Abandoned)
    removeTree(Path);
  return Error::success();
}

Expected<std::unique_ptr<WorkFolder>>
WorkFolder::open(const Options &Opts, ArrayRef<std::string> Trees) {
  auto Result = std::make_unique<WorkFolder>();
  std::string Why = "all the usual places are inside the project";
  bool Chosen = !Opts.WorkDir.empty();
  for (const std::string &Top : workPlaces(Opts)) {
    const bool IsChosen = std::exchange(Chosen, false);
    const bool Inside = isWithin(Trees, Top);
    if (Inside && !IsChosen)
      continue;
    if (Error Failure = prepareWorkPlace(Top, IsChosen)) {
      Why = toString(std::move(Failure));
      if (IsChosen)
        break;
      continue;
    }
    if (Result->Cache.empty())
      Result->Cache = Top + "/objects";
    if (Inside)
      continue;
    Error Failure = Result->claimIn(Top);
    if (!Failure)
      return Result;
    Why = toString(std::move(Failure));
  }
  return fail("cannot make a workspace: {0}; name a writable folder with "
              "--work-dir",
              Why);
}

WorkFolder::~WorkFolder() {
  if (!Run.empty())
    removeTree(Run);
}

} // namespace repair
