#include "driver/Plugins.h"

#include "generate/Generator.h"
#include "support/Files.h"
#include <dlfcn.h>

namespace repair {

Error loadPlugins(const Options &Opts) {
  for (const std::string &Plugin : Opts.Plugins) {
    // A symbol that this version lacks should fail now, not in mid-search.
    if (!dlopen(joinPath(Opts.Directory, Plugin).c_str(), RTLD_NOW))
      return fail("cannot load the plugin: {0}",
                  dlerror()); // NOLINT(concurrency-mt-unsafe)
    const std::vector<PatternInfo> All = listPatterns();
    if (const auto Twice =
            std::ranges::adjacent_find(All, {}, &PatternInfo::Name);
        Twice != All.end())
      return fail("'{0}' has a pattern named '{1}', and that name is taken",
                  Plugin, Twice->Name);
  }
  return Error::success();
}

} // namespace repair
