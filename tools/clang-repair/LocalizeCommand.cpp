// `clang-repair localize`: show the suspicious lines.

#include "Subcommand.h"
#include "report/Outputs.h"
#include "search/Repair.h"

namespace repair {

static Expected<ExitStatus> localizeCommand(const Invocation &Call) {
  TRY(checkOutputs(Call.Opts));
  const RepairResult Result =
      TRY(runLocalize(Call.Opts, Call.Until, Call.Status));
  if (Call.Until.cancelled())
    return CannotRun;
  Call.Status.phase("", 0);
  TRY(writeOutputs(Result.Summary, *Result.Sources, Call.Opts, llvm::outs(),
                   ReportKind::Suspects));
  return Done;
}

static const Subcommand LocalizeEntry("localize", localizeCommand);

} // namespace repair
