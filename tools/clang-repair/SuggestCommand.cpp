// `clang-repair suggest FILE...`: fixes as suggestions on a pull request.

#include "Subcommand.h"
#include "review/Suggest.h"

namespace repair {

static Expected<ExitStatus> runSuggestCommand(const Invocation &Call) {
  TRY(review::runSuggest(Call.Opts, Call.Until, Call.Status, llvm::outs()));
  return Done;
}

static const Subcommand SuggestSubcommand("suggest", runSuggestCommand);

} // namespace repair
