// `clang-repair acceptance`: what became of past suggestions.

#include "Subcommand.h"
#include "acceptance/Figures.h"
#include "review/Listings.h"

namespace repair {

static Expected<ExitStatus> runAcceptanceCommand(const Invocation &Call) {
  review::GitHubRepository Repository = TRY(review::GitHubRepository::open(
      Call.Opts, nullptr,
      "the permissions 'pull-requests: read' and 'contents: read'", Call.Until,
      Call.Status));
  const std::vector<acceptance::PastSuggestion> History =
      TRY(acceptance::readHistory(Repository, Call.Opts.Review.Days));
  if (Call.Opts.Review.Json)
    llvm::outs() << review::inertJson(
        acceptance::acceptanceJson(Repository.name(), History));
  else
    llvm::outs() << acceptance::acceptanceTable(History);
  return Done;
}

static const Subcommand AcceptanceSubcommand("acceptance",
                                             runAcceptanceCommand);

} // namespace repair
