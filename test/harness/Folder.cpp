#include "harness/Folder.h"

#include "harness/Paths.h"
#include "support/Files.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace repair::test {

Folder::Folder() {
  llvm::SmallString<128> Path;
  must(llvm::errorCodeToError(
      llvm::sys::fs::createUniqueDirectory("clang-repair-test", Path)));
  Top = canonicalPath("/", Path);
  std::filesystem::create_directory(path());
}

Folder::~Folder() {
  std::error_code Ignored;
  std::filesystem::remove_all(Top, Ignored);
}

std::string Folder::path(StringRef Relative) const {
  return joinPath(Top + "/project", Relative);
}

void Folder::write(StringRef Relative, StringRef Bytes) const {
  must(writeFile(path(Relative), Bytes));
}

std::string Folder::read(StringRef Relative) const {
  return must(readFile(path(Relative)));
}

std::map<std::string, std::string> Folder::snapshot() const {
  std::map<std::string, std::string> Entries;
  for (const auto &Entry :
       std::filesystem::recursive_directory_iterator(path())) {
    const std::string Path = Entry.path().string();
    std::string &State = Entries[Path];
    if (Entry.is_symlink()) {
      State = read_symlink(Entry.path()).string();
      continue;
    }
    State = std::to_string(static_cast<int>(Entry.status().permissions()));
    if (Entry.is_regular_file())
      State +=
          format(" {0} {1}", Entry.last_write_time().time_since_epoch().count(),
                 hashOf(read(Path)));
  }
  return Entries;
}

Environment Folder::environment() const {
  Environment Env = currentEnvironment();
  Env["PATH"] = builtPath("bin") + ":" + Env["PATH"];
  Env["XDG_CACHE_HOME"] = Top + "/cache";
  return Env;
}

ProcessResult Folder::shell(StringRef Script) const {
  return must(runProcess({.Args = {"bash", "-c", Script.str()},
                          .Directory = path(),
                          .Env = environment()}));
}

std::string Folder::check(StringRef Script) const {
  ProcessResult Proc = shell(Script);
  if (!Proc.succeeded())
    must(fail("'{0}' failed with {1}:\n{2}{3}", Script, Proc.Code, Proc.Out,
              Proc.Err));
  return Proc.Out;
}

} // namespace repair::test
