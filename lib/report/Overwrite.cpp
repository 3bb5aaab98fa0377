// Which files a project reads is known only after a build, and never for its
// tests' data. So a file in a project stays unless it is known to be an output.
#include "report/Overwrite.h"

#include "support/Files.h"
#include "vcs/Git.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

bool hasSourceName(StringRef Path) {
  static constexpr StringRef Extensions[] = {
      ".c",   ".cc",    ".cpp", ".cxx", ".c++", ".h",    ".hh",
      ".hpp", ".hxx",   ".h++", ".inc", ".inl", ".ipp",  ".tpp",
      ".tcc", ".def",   ".cu",  ".cuh", ".s",   ".ixx",  ".cppm",
      ".in",  ".cmake", ".mk",  ".am",  ".ac",  ".ninja"};
  static constexpr StringRef Names[] = {"CMakeLists.txt",
                                        "CMakeCache.txt",
                                        "CMakePresets.json",
                                        "CMakeUserPresets.json",
                                        "compile_commands.json",
                                        "vcpkg.json",
                                        "meson.build",
                                        "Makefile",
                                        "makefile",
                                        "GNUmakefile",
                                        ".clang-repair"};
  return llvm::is_contained(Extensions,
                            llvm::sys::path::extension(Path).lower()) ||
         llvm::is_contained(Names, llvm::sys::path::filename(Path));
}

bool hasOutputName(StringRef Path) {
  return llvm::is_contained(
      {".diff", ".patch", ".json", ".sarif", ".html", ".yaml", ".yml"},
      llvm::sys::path::extension(Path));
}

bool startsAsOutput(const std::string &Path, uint64_t Size) {
  const auto Buffer =
      llvm::MemoryBuffer::getFileSlice(Path, std::min<uint64_t>(Size, 1024), 0);
  const StringRef Head = Buffer ? (*Buffer)->getBuffer() : "";
  auto Has = [&](StringRef Start, StringRef Mark) {
    return Head.starts_with(Start) && Head.contains(Mark);
  };
  return Has("{", "\"tool\": \"clang-repair") || Has("{", "/sarif-schema-") ||
         Has("{", "\"traceEvents\"") || Has("---\nMainSourceFile:", "") ||
         Has("<!DOCTYPE html>", "<title>clang-repair") ||
         Has("--- ", "\n+++ ") || Has("diff --git ", "");
}

/// Whether the nearest folder above it that tells is one of sources, not of a
/// build.
bool liesAmongSources(StringRef Path, StringRef Directory) {
  for (StringRef Folder = llvm::sys::path::parent_path(Path); !Folder.empty();
       Folder = llvm::sys::path::parent_path(Folder)) {
    auto Holds = [&](StringRef Name) {
      return llvm::sys::fs::exists(joinPath(Folder, Name));
    };
    if (Holds("CMakeLists.txt") || Holds("meson.build") || Holds(".git"))
      return true;
    if (Holds("CMakeCache.txt") || Holds("meson-info"))
      return false;
    if (Holds("compile_commands.json") || Folder == Directory)
      return true;
  }
  return false;
}

bool isTrackedByGit(StringRef Path, const Environment &Env) {
  const Git Repository(llvm::sys::path::parent_path(Path).str(), Env);
  return !errorToBool(
      Repository
          .run({"ls-files", "--error-unmatch", "--",
                ":(literal)" + llvm::sys::path::filename(Path).str()})
          .takeError());
}

/// What the existing file is to the user, or "" if it may be replaced.
StringRef claimOnFile(const std::string &Path,
                      const llvm::sys::fs::file_status &Status,
                      const Options &Opts) {
  std::vector<std::string> Inputs = Opts.Paths;
  llvm::append_values(Inputs, Opts.ConfigFile, Opts.FailedFrom);
  for (const std::string &Input : Inputs)
    if (llvm::sys::fs::equivalent(Input, Path))
      return "an input of this command";
  const std::string Real = canonicalPath("/", Path);
  if (hasSourceName(Path) || hasSourceName(Real))
    return "one of the project's sources";
  const bool Empty = Status.getSize() == 0;
  if (Empty ? hasOutputName(Real) : startsAsOutput(Real, Status.getSize()))
    return "";
  if (!Opts.Cases.empty() &&
      (relativePath(Opts.Cases, Path) ||
       relativePath(canonicalPath("/", Opts.Cases), Real)))
    return "one of the --cases";
  if (Status.getLinkCount() > 1)
    return "a hard link to another file, and no earlier output";
  const std::string Directory = canonicalPath("/", Opts.Directory);
  const bool MayBeScratch =
      Empty ||
      (hasOutputName(Real) && llvm::sys::path::parent_path(Real) == Directory);
  if (MayBeScratch ? isTrackedByGit(Real, Opts.Env)
                   : liesAmongSources(Real, Directory))
    return "one of the project's files, and no earlier output";
  return "";
}

} // namespace

Error checkOverwrite(StringRef Flag, const std::string &Path,
                     const Options &Opts) {
  const bool IsStream = Path == "-" || Path.starts_with("/dev/std") ||
                        Path.starts_with("/dev/fd/");
  llvm::sys::fs::file_status Status;
  if (IsStream || llvm::sys::fs::status(Path, Status) ||
      !is_regular_file(Status))
    return Error::success();
  const StringRef Claim = claimOnFile(Path, Status, Opts);
  if (Claim.empty())
    return Error::success();
  const std::string Real = canonicalPath("/", Path);
  return fail("{0} would overwrite '{1}'{2}, which is {3}; name another file "
              "to write to",
              Flag, Real, Real == Path ? "" : format(" through '{0}'", Path),
              Claim);
}

} // namespace repair
