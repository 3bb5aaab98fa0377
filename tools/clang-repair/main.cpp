// Reads the options and hands over to the subcommand that they name.
#include "common/Main.h"
#include "Subcommand.h"
#include "common/StatusLine.h"
#include "config/CommandLine.h"

namespace repair {

static Expected<int> runClangRepair(const Start &From) {
  const Request Asked =
      TRY(parseCommandLine(From.Words, From.Directory, currentEnvironment()));
  if (Asked.Answer) {
    llvm::outs() << *Asked.Answer;
    return Done;
  }
  auto Found = Subcommand::all().find(Asked.Subcommand);
  if (Found == Subcommand::all().end())
    return fail("this build lacks the subcommand '{0}'", Asked.Subcommand);

  const Options &Opts = Asked.Opts;
  StatusLine Line(llvm::errs(), {.Program = "clang-repair",
                                 .Columns = terminalColumns(),
                                 .Verbose = Opts.Verbose,
                                 .Quiet = Opts.Quiet});
  if (!Opts.ConfigFile.empty())
    Line.detail("settings from " + Opts.ConfigFile);
  const ExitStatus Result = TRY(Found->second({Opts, From.Until, Line}));
  return Opts.ExitZero && Result != CannotRun ? Done : Result;
}

} // namespace repair

int main(int Count, char **Values) {
  return repair::runMain("clang-repair", Count, Values, repair::runClangRepair);
}
