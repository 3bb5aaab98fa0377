#include "report/Store.h"

#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <sys/stat.h>
#include <unistd.h>

namespace repair {

static std::string folderInVariable(const Environment &Env, const char *Name) {
  const auto Found = Env.find(Name);
  return Found != Env.end() && Found->second.starts_with('/') ? Found->second
                                                              : "";
}

std::string userCacheFolder(const Environment &Env) {
  for (auto [Variable, Below] : {std::pair{"XDG_CACHE_HOME", "clang-repair"},
                                 {"HOME", ".cache/clang-repair"}})
    if (const std::string Top = folderInVariable(Env, Variable); !Top.empty())
      return joinPath(Top, Below);
  return "";
}

std::string temporaryStore(const Environment &Env) {
  const std::string Top = folderInVariable(Env, "TMPDIR");
  return joinPath(Top.empty() ? "/tmp" : Top,
                  format("clang-repair-{0}", ::geteuid()));
}

bool isOwnFolder(const std::string &Path) {
  struct stat Status{};
  return ::lstat(Path.c_str(), &Status) == 0 && S_ISDIR(Status.st_mode) &&
         Status.st_uid == ::geteuid();
}

Error storePrivately(const std::string &Path, StringRef Bytes) {
  namespace fs = llvm::sys::fs;
  const std::string Folder = llvm::sys::path::parent_path(Path).str();
  if (std::error_code Code =
          fs::create_directories(Folder, true, fs::owner_all))
    return fail("cannot write '{0}': {1}", Path, Code.message());
  if (!isOwnFolder(Folder))
    return fail("cannot write '{0}': its folder is another user's", Path);
  return replaceFile(Path, Bytes);
}

} // namespace repair
