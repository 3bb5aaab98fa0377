#include "lsp/LatestReport.h"

#include "report/Store.h"
#include "support/Files.h"

namespace repair {

static std::string latestReportIn(StringRef Store, StringRef Root) {
  return joinPath(Store, "latest/" + hashOf(Root).substr(0, 16) + ".json");
}

std::string latestReportPath(const Options &Opts, StringRef Root) {
  const std::string Cache =
      Opts.WorkDir.empty() ? userCacheFolder(Opts.Env) : Opts.WorkDir;
  return Cache.empty() ? "" : latestReportIn(Cache, Root);
}

Expected<std::string> saveLatestReport(const Options &Opts, StringRef Root,
                                       StringRef Json) {
  std::string Path = latestReportPath(Opts, Root);
  if (Path.empty() || errorToBool(storePrivately(Path, Json))) {
    Path = latestReportIn(temporaryStore(Opts.Env), Root);
    TRY(storePrivately(Path, Json));
  }
  return Path;
}

} // namespace repair
