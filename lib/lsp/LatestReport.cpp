#include "lsp/LatestReport.h"

#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace repair {

static std::string cacheFolder(const Options &Opts) {
  if (!Opts.WorkDir.empty())
    return Opts.WorkDir;
  for (auto [Variable, Below] : {std::pair{"XDG_CACHE_HOME", "clang-repair"},
                                 {"HOME", ".cache/clang-repair"}})
    if (auto Found = Opts.Env.find(Variable);
        Found != Opts.Env.end() && Found->second.starts_with('/'))
      return joinPath(Found->second, Below);
  return "";
}

std::string latestReportPath(const Options &Opts, StringRef Root) {
  const std::string Cache = cacheFolder(Opts);
  return Cache.empty()
             ? ""
             : joinPath(Cache,
                        "latest/" + hashOf(Root).substr(0, 16) + ".json");
}

Error saveLatestReport(const Options &Opts, StringRef Root, StringRef Json) {
  const std::string Path = latestReportPath(Opts, Root);
  if (Path.empty())
    return Error::success();
  // A report quotes the sources.
  if (std::error_code Code = llvm::sys::fs::create_directories(
          llvm::sys::path::parent_path(Path), true, llvm::sys::fs::owner_all))
    return fail("cannot write '{0}': {1}", Path, Code.message());
  return llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
    Out << Json;
    return Error::success();
  });
}

} // namespace repair
