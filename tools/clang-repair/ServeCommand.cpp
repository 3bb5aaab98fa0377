// `clang-repair serve`: the GitHub App.

#include "Subcommand.h"
#include "app/Service.h"
#include "support/Files.h"

namespace repair {

static Expected<ExitStatus> runServeCommand(const Invocation &Call) {
  TRY(app::serveWebhooks(Call.Opts, canonicalPath("/", "/proc/self/exe"),
                         Call.Until, llvm::errs()));
  return Done;
}

static const Subcommand ServeSubcommand("serve", runServeCommand);

} // namespace repair
